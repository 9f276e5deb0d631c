// All that the view knows, as data. Messages change it, effects ask for work outside it, and drawing reads it.

import type { Proposal } from '../../actions/runner.ts';
import type { Instance } from '../../config/instances.ts';
import type { Outcome, Plan } from '../../model/plan.ts';
import type { Reply } from '../../model/question.ts';
import type { Selection } from '../../model/selection.ts';
import type { SessionView, SortOrder } from '../../model/view.ts';
import type { Glimpse, Snapshot } from '../../queries/monitor.ts';
import type { Overlap } from '../../queries/overlaps.ts';
import type { Direction, Span } from '../../queries/pages.ts';
import type { Snippet } from '../../queries/terms.ts';
import type { Figures } from '../../view/status.ts';
import type { Theme } from '../../view/theme.ts';
import type { StyledLine } from '../../view/transcript.ts';

export interface ViewSettings {
  theme: Theme;
  home: string;
  dateFormat: string;
  /** The agents that a session can be handed to. */
  successors: readonly Instance[];
  /** The agents that are installed, and where one starts unless a row says otherwise. */
  installed: readonly Instance[];
  cwd: string;
  /** Inside tmux, agents open in windows, and so several can at once. */
  hasWindows: boolean;
}

export interface Size {
  columns: number;
  rows: number;
}

/** `text` is all that a filter looks through, in lower case. */
export type RowItem = { kind: 'row'; key: string; row: SessionView; text: string };
export type GroupItem = { kind: 'group'; key: string; place: string | null; members: readonly RowItem[] };
/** A line of the table that the cursor can be on. */
export type Item = RowItem | GroupItem;

export type Purpose = 'filter' | 'search' | 'find' | 'pick' | 'rename' | 'send' | 'start';

/** Which sessions a picker offers. */
export type Pickable = 'live' | 'past' | 'all';

export type ShownProposal = Proposal & { action: 'stop' | 'delete' };

/** What has the keyboard, in front of the table or the viewer. It holds its own rows, so no refresh can change them. */
export type Dialog =
  | { kind: 'prompt'; purpose: 'filter' | 'search' | 'find' | 'pick'; text: string }
  | { kind: 'prompt'; purpose: 'rename' | 'send'; text: string; row: SessionView }
  | { kind: 'prompt'; purpose: 'start'; text: string; instance: Instance; cwd: string }
  | { kind: 'busy'; text: string }
  | {
      kind: 'choice';
      agents: readonly Instance[];
      at: number;
      use: { handOff: readonly SessionView[] } | { startIn: string };
    }
  /** For a question that is too long to be shown beside the table. */
  | { kind: 'question'; row: SessionView; linesRead: number }
  | { kind: 'plan'; proposal: ShownProposal }
  | { kind: 'report'; title: string; outcome: Plan }
  | { kind: 'help' };

export interface Page extends Span {
  lines: readonly StyledLine[];
}

/** Asks for the next page from `edge` that has lines, or that has the `sought` text. Infinity is the end. */
export interface PageRequest {
  row: SessionView;
  edge: number;
  direction: Direction;
  /** Whether the page joins those that are held, or takes their place. */
  joins: boolean;
  sought?: string;
}

export interface Viewer {
  row: SessionView;
  /** Neighbours, in order. Only those near the screen are held. */
  pages: readonly Page[];
  /** These two count wrapped lines from the start of the pages. */
  top: number;
  match: number | null;
  sought: string;
  awaited: PageRequest | null;
}

export interface SearchState {
  query: string;
  /** By row key, best first. Null until they have come. */
  hits: ReadonlyMap<string, Snippet[]> | null;
  /** What was changed in the query to find them. */
  loosened?: string | null;
  /** The share of the indexing that is done. */
  progress?: number;
}

/** What a look at today's sessions gave. */
export interface TodayState {
  figures: Figures;
  /** By row key. */
  overlaps: Readonly<Record<string, readonly Overlap[]>>;
  isPartial: boolean;
}

export interface DetailPane {
  /** The row that it is about, and what is known to make it look as it does. */
  key: string | null;
  version: string;
  lines: readonly string[] | null;
  glimpse: Glimpse | null;
  /** The time of the snapshot for which the last glimpse was asked. */
  glimpsed: number;
  top: number;
}

export const BLANK_PANE: DetailPane = { key: null, version: '', lines: null, glimpse: null, glimpsed: 0, top: 0 };

export interface Notice {
  text: string;
  isWarning: boolean;
}

export interface ViewState {
  settings: ViewSettings;
  size: Size;
  /** When the last message came. */
  now: number;
  snapshot: Snapshot;
  today: TodayState | null;
  order: SortOrder;
  isGrouped: boolean;
  isLiveOnly: boolean;
  filter: string;
  search: SearchState | null;
  /** The keys of open groups, and of marked rows. */
  expanded: ReadonlySet<string>;
  marks: ReadonlySet<string>;
  /** Follows from the fields above. */
  items: readonly Item[];
  cursor: number;
  top: number;
  pane: DetailPane | null;
  viewer: Viewer | null;
  dialog: Dialog | null;
  dialogTop: number;
  notice: Notice | null;
  /** The question that is in sight. */
  shown: { id: string; since: number } | null;
  /** The trash ids of this view's last delete. */
  deleted: readonly string[];
}

export type RemoteCommand = 'resume' | 'attach' | 'kill' | 'delete' | 'show';

/** Work that changes something, or takes the terminal. One runs at a time. */
export type Task =
  | { kind: 'attach'; row: SessionView }
  | { kind: 'copy'; row: SessionView }
  | { kind: 'resume'; rows: readonly SessionView[] }
  | { kind: 'hand off'; rows: readonly SessionView[]; successor: Instance }
  | { kind: 'start'; instance: Instance; cwd: string; prompt: string }
  | { kind: 'answer'; row: SessionView; reply: Reply }
  | { kind: 'send'; row: SessionView; text: string }
  | { kind: 'rename'; row: SessionView; name: string }
  | { kind: 'plan'; action: ShownProposal['action']; rows: readonly SessionView[] }
  | { kind: 'apply'; proposal: ShownProposal }
  | { kind: 'remote'; command: RemoteCommand | 'copy'; row: SessionView }
  | { kind: 'undo'; trashIds: readonly string[] };

export type BackgroundJob =
  | { kind: 'detail'; row: SessionView; width: number }
  | { kind: 'search'; query: string }
  | { kind: 'today'; selection: Selection };

export type Effect =
  | { kind: 'quit' | 'interrupt' | 'suspend' | 'redraw' | 'rescan' }
  | { kind: 'task'; task: Task }
  | { kind: 'glimpse' | 'picked'; row: SessionView }
  | { kind: 'start'; job: BackgroundJob }
  | { kind: 'cancel'; job: BackgroundJob['kind'] }
  | { kind: 'read'; request: PageRequest };

export type ViewMessage =
  /** The keys that came in one read. */
  | { kind: 'keys'; keys: readonly string[] }
  | { kind: 'paste'; text: string }
  | { kind: 'size'; size: Size }
  | { kind: 'snapshot'; snapshot: Snapshot }
  | { kind: 'detail'; key: string; lines: string[]; isPartial: boolean }
  | { kind: 'glimpse'; key: string; glimpse: Glimpse }
  | { kind: 'indexing'; query: string; progress: number }
  | { kind: 'hits'; query: string; hits: [string, Snippet[]][]; loosened: string | null }
  | { kind: 'today'; today: TodayState }
  | { kind: 'page'; request: PageRequest; page: Page | null }
  | { kind: 'planned'; proposal: ShownProposal }
  | { kind: 'applied'; action: ShownProposal['action'] | 'restore'; outcome: Outcome }
  | { kind: 'finished'; notice: Notice | null }
  | { kind: 'answered' | 'opened'; notice: Notice }
  /** The prompt was not typed, so the user gets it back. */
  | { kind: 'unsent'; row: SessionView; text: string; notice: Notice }
  /** The user has gone to an agent, and has no use for the view. */
  | { kind: 'left' }
  | { kind: 'failed'; work: BackgroundJob['kind'] | 'read' | 'refresh'; reason: string };

/** What a key or a message does: the fields that it changes, and the work that it asks for. */
export type StateChange = Partial<ViewState> & { effects?: Effect[] };

export const say = (text: string): Notice => ({ text, isWarning: false });
export const warning = (text: string): Notice => ({ text, isWarning: true });

export function blankState(settings: ViewSettings, size: Size, order: SortOrder): ViewState {
  return {
    settings,
    size,
    now: 0,
    snapshot: { time: 0, live: [], past: [], recent: new Map(), problems: [] },
    today: null,
    order,
    isGrouped: false,
    isLiveOnly: false,
    filter: '',
    search: null,
    expanded: new Set(),
    marks: new Set(),
    items: [],
    cursor: 0,
    top: 0,
    pane: null,
    viewer: null,
    dialog: null,
    dialogTop: 0,
    notice: null,
    shown: null,
    deleted: [],
  };
}
