// Turns selectors and filters, as they were typed, into a checked selection.

import { existsSync } from 'node:fs';
import { isAbsolute, normalize, resolve } from 'node:path';
import { distinctStores, type Instance, isStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { realPath } from '../kit/files.ts';
import { unique } from '../model/collections.ts';
import { UsageError } from '../model/errors.ts';
import { ORIGINS, type Origin } from '../model/event.ts';
import { expandHome, isWithin } from '../model/paths.ts';
import type { Filters, Selection, Selector } from '../model/selection.ts';
import { STATUSES } from '../model/session.ts';
import { checkoutAt, worktreesOf } from '../platform/git.ts';
import type { BlameRequest } from '../queries/blame.ts';
import { isGivenName } from '../queries/names.ts';
import type { WantedFile } from '../queries/search.ts';
import { flag, moment, names, oneOf, text, type Values } from './options.ts';

export const enabledNames = ({ instances }: Workspace): string[] =>
  instances.flatMap(({ name, enabled }) => (enabled ? name : []));

export const FILTERS = {
  agent: { ...names('NAMES', 'Only these agents, such as claude,codex'), offers: enabledNames },
  cwd: text('PATH', 'Only sessions at or under this directory'),
  repo: text('PATH', 'Only sessions in this repository or its worktrees'),
  branch: text('NAME', 'Only sessions on this branch'),
  origin: names('NAMES', 'Only typed or headless ones. Also terminal, desktop, editor, background or unknown', [
    ...ORIGINS,
    'typed',
    'unknown',
  ]),
  live: flag('Only running sessions'),
  status: names('NAMES', 'Only blocked, working, idle or unknown ones. Done and failed ones are idle', STATUSES),
  since: moment('Only those used since then: 2h, 30d, today or a date'),
  'older-than': moment('Only those last used before then'),
  orphans: flag('Only sessions whose directory is gone'),
};

/** Selectors and filters, before they are checked against this machine. */
export interface Typed {
  words: readonly string[];
  options: Values<typeof FILTERS>;
  workspace: Workspace;
}

const TYPED: Origin[] = ['terminal', 'desktop', 'editor'];

/** Ends a message that nothing was found, since a mistyped branch is a likely cause. */
export const onBranch = ({ branch }: { branch?: string }): string => (branch ? ` on the branch "${branch}"` : '');

const SHORTEST_PREFIX = 4;
/** `work:1.0`. The name of a tmux session may have a slash, or be that of an instance. */
const TMUX_TARGET = /:\d+\.\d+$/;

export function absolutePath(typed: string, { places }: Workspace): string {
  return resolve(expandHome(typed, places.home));
}

/** Agents record a directory with its symlinks resolved, or as the shell had it. */
export function spellingsOf(path: string): string[] {
  return unique([path, realPath(path)]);
}

/** An instance that shares its directory with another is listed under that one's name. */
function listedName(name: string, { instances, config }: Workspace): string {
  const instance = instances.find((known) => known.name === name);
  if (!instance) return name;
  const listed = distinctStores(instances).find((store) => isStoreOf(store, instance.handler, instance.dir));
  if (!listed) throw new UsageError(`${name} is turned off: remove it from [agents] in ${config.path}`);
  return listed.name;
}

export const isPath = (typed: string): boolean =>
  ['.', '..', '~'].includes(typed) || (typed.includes('/') && !(typed.startsWith('tmux:') && TMUX_TARGET.test(typed)));

/** Newcomers type a filter's value where a selector goes. */
function filterMeantBy(typed: string, { instances }: Workspace): { wayOut: string } | undefined {
  if (instances.some(({ name }) => name === typed))
    return { wayOut: `that is an agent, and "agentps list --agent ${typed}" shows its sessions` };
  return /^\d{1,3}[hdw]$/.test(typed) ? { wayOut: `for a time, write --since ${typed}` } : undefined;
}

export function parseSelector(typed: string, workspace: Workspace): Selector {
  if (typed.trim() === '' || typed === '-') throw new UsageError('a selector is empty: give an id, pid:N or a path');
  if (isPath(typed)) {
    return { kind: 'path', typed, paths: spellingsOf(absolutePath(typed, workspace)) };
  }
  const [, scope, rest = ''] = /^([^:]*):(.*)$/s.exec(typed) ?? [];
  if (scope === 'pid') {
    if (!/^[1-9]\d*$/.test(rest)) throw new UsageError(`"${typed}" is not a PID: write it as pid:1234`);
    return { kind: 'pid', typed, pid: Number(rest) };
  }
  if (scope === undefined || !workspace.instances.some(({ name }) => name === scope))
    return { kind: 'id', typed, id: typed, ...filterMeantBy(typed, workspace) };
  if (rest === '') throw new UsageError(`"${typed}" has no id after the colon`);
  return { kind: 'id', typed, id: rest, instance: listedName(scope, workspace) };
}

/** A path could mean another session by the time that it is read. */
export function namedSession(word: string, workspace: Workspace): Selector {
  const selector = parseSelector(word, workspace);
  if (selector.kind === 'path')
    throw new UsageError('name one session, by its id, name, pane or PID, and not by a path');
  return selector.kind === 'id' && isShort(selector) ? { wayOut: GIVE_MORE, ...selector, isWhole: true } : selector;
}

export function parseFilters({ options, workspace }: Omit<Typed, 'words'>): Filters {
  const { cwd, repo, live, since, orphans } = options;
  const known = ['all', ...workspace.instances.map(({ name }) => name)];
  const agents = options.agent?.map((name) => listedName(oneOf('agent', name, known), workspace));
  return {
    agents: agents?.includes('all') ? undefined : agents,
    places: [
      ...(cwd === undefined ? [] : [{ paths: spellingsOf(absolutePath(cwd, workspace)) }]),
      ...(repo === undefined ? [] : [checkoutsOf(absolutePath(repo, workspace))]),
    ],
    branch: options.branch,
    origins: options.origin?.flatMap((name) => (name === 'typed' ? TYPED : name === 'unknown' ? null : name)),
    live,
    statuses: options.status,
    since,
    olderThan: options['older-than'],
    orphans,
  };
}

function checkoutsOf(path: string): Filters['places'][number] {
  const checkout = existsSync(path) && checkoutAt(realPath(path));
  if (!checkout) throw new UsageError(`${path} is not in a git repository: use --cwd for a plain directory`);
  return { paths: worktreesOf(checkout).flatMap(spellingsOf), repo: checkout.repository };
}

export function parseSelection(typed: Typed): Selection {
  return { selectors: typed.words.map((word) => parseSelector(word, typed.workspace)), filters: parseFilters(typed) };
}

export function parseFile(typed: string, workspace: Workspace): WantedFile {
  const isAnchored = isAbsolute(typed) || /^(~|\.\.?)(\/|$)/.test(typed);
  return { paths: spellingsOf(absolutePath(typed, workspace)), ending: isAnchored ? undefined : normalize(typed) };
}

/** A commit is looked up in the repository of --repo or --cwd, else in this one. */
export function parseBlame(typed: string, given: Omit<Typed, 'words'>): BlameRequest {
  if (typed.trim() === '') throw new UsageError('give a file or a commit');
  const { options, workspace } = given;
  const cwd = absolutePath(options.repo ?? options.cwd ?? '.', workspace);
  return { typed, cwd, file: parseFile(typed, workspace), selection: { selectors: [], filters: parseFilters(given) } };
}

const isShort = (selector: Selector): boolean =>
  selector.kind === 'id' && selector.id.length < SHORTEST_PREFIX && !TMUX_TARGET.test(selector.typed);

const GIVE_MORE = `give ${SHORTEST_PREFIX} characters of the id or more`;
const tooShort = ({ typed }: Selector): UsageError => new UsageError(`"${typed}" is too short to act on: ${GIVE_MORE}`);

export function checkPrefixes(selectors: readonly Selector[]): void {
  const short = selectors.find(isShort);
  if (short) throw tooShort(short);
}

/** For a command that stops or changes sessions. A short word will do only if it is a session's name. */
export function toActOn(selector: Selector, workspace: Workspace): Selector {
  if (selector.kind !== 'id' || !isShort(selector)) return selector;
  if (!isGivenName(workspace, selector.id)) throw tooShort(selector);
  return { ...selector, isWhole: true };
}

export function parseSelectionToActOn(typed: Typed): Selection {
  const { selectors, filters } = parseSelection(typed);
  return { selectors: selectors.map((selector) => toActOn(selector, typed.workspace)), filters };
}

/** For a command that takes sessions only by name. */
export function parseIds({ words, workspace }: Omit<Typed, 'options'>): (Selector & { kind: 'id' })[] {
  const selectors = words.map((word) => parseSelector(word, workspace));
  const ids = selectors.filter((selector) => selector.kind === 'id');
  if (ids.length === 0 || ids.length < selectors.length) throw new UsageError('give session ids, or the start of each');
  checkPrefixes(ids);
  return ids;
}

/** For a command that stops or changes sessions: a slip of the hand must not select them all. */
export function parseNarrowSelection(typed: Typed, hasOwnFilter = false): Selection {
  const selection = parseSelectionToActOn(typed);
  const { selectors, filters } = selection;
  const homes = spellingsOf(typed.workspace.places.home);
  const isEverywhere = (paths: readonly string[]): boolean =>
    paths.some((path) => homes.some((home) => isWithin(home, path)));
  const { places, ...others } = filters;
  const isFiltered =
    hasOwnFilter ||
    Object.values(others).some((value) => value !== undefined && value !== false) ||
    !places.every(({ paths }) => isEverywhere(paths));
  const isSelective =
    selectors.length > 0 && !selectors.some((selector) => selector.kind === 'path' && isEverywhere(selector.paths));
  if (!isFiltered && !isSelective) {
    throw new UsageError('that would be every session: give an id, a path below your home directory, or a filter');
  }
  return selection;
}

export function instanceNamed(option: string, name: string, instances: readonly Instance[]): Instance {
  const found = instances.find((instance) => instance.name === name);
  if (!found)
    throw new UsageError(`--${option} does not know "${name}": use ${instances.map((known) => known.name).join(', ')}`);
  return found;
}
