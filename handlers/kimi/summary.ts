import {
  asText,
  asTime,
  LatestTime,
  type LineFile,
  requireRecords,
  type Store,
  SUMMARY_REACH,
  type Summary,
  withLines,
} from '../../src/kit/index.ts';
import { modelOf, recordOf, typedPrompt } from './records.ts';
import { type KimiSource, stateOf, wireOf, workspaceRootOf } from './store.ts';

const CONVERSATION: ReadonlySet<unknown> = new Set(['turn.prompt', 'turn.steer', 'context.append_loop_event']);

export function summarise({ folder, path }: KimiSource, store: Store): Summary {
  const state = stateOf(folder);
  const latest: Summary =
    path === wireOf(folder) ? withLines(path, (file) => readTail(file, asTime(state.createdAt))) : { hidden: 'empty' };
  // A fork of an untitled session is named after the other's id, which says less than a prompt.
  const title = state.title === `Fork: ${asText(state.forkedFrom)}` ? undefined : asText(state.title);
  return {
    ...latest,
    cwd: asText(state.cwd) ?? workspaceRootOf(folder, store),
    title: title ?? latest.title ?? asText(state.lastPrompt),
    hidden: state.archived === true ? 'archived' : title ? undefined : latest.hidden,
  };
}

function readTail(file: LineFile, began: number | undefined): Summary {
  const latest: Summary = {};
  const used = new LatestTime(began);
  for (const line of file.tail()) {
    if (latest.title && latest.model && used.isSettled) break;
    const record = recordOf(line) ?? {};
    if (CONVERSATION.has(record.type)) used.note(asTime(record.time));
    latest.title ??= typedPrompt(record);
    latest.model ??= modelOf(record);
  }
  // /new makes a session at once, and it can stay empty.
  const isEmpty = !used.time && !latest.title && file.size <= SUMMARY_REACH;
  if (isEmpty) requireRecords(file);
  return isEmpty ? { hidden: 'empty' } : { ...latest, lastUsed: used.time };
}
