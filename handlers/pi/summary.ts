// Summarises a file of pi's records, from its header and the end of its current branch.
import type { Fields, LineFile } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asObject, asObjects, asText } from '../../src/kit/index.ts';
import { headerOf, messageOf, parentFileOf, piDecoder, timeOf, writerOf } from './decoder.ts';
import { idOfFile } from './store.ts';

export function summarise({ path }: kit.Source): kit.Summary {
  return kit.withLines(path, (file) => {
    if (file.size === 0) return { hidden: 'empty' };
    return writerOf(file) === 'omp' ? { foreign: true } : summariseEntries(file, piDecoder, nameOf(file));
  });
}

/** What every agent with these records says of a session. `name` comes before the last prompt. */
export function summariseEntries(file: LineFile, decoder: kit.Decoder, name: string | undefined): kit.Summary {
  const header = headerOf(file);
  if (!header) throw new kit.NotUnderstood('it does not begin with a session header');
  const { title, model, lastUsed, lastTurn } = kit.summariseTail(file, decoder, timeOf(header));
  return {
    cwd: asText(header.cwd),
    title: name ?? promptAfterJump(file, decoder) ?? title,
    model,
    lastUsed,
    lastTurn,
    contextTokens: contextIn(file),
    forkedFrom: idOfFile(parentFileOf(header) ?? ''),
  };
}

/** The last name in the file counts, and an empty one clears it. It is written once, so it may be near the head. */
function nameOf(file: LineFile): string | undefined {
  const infoOf = (record?: Fields): Fields | undefined => (record?.type === 'session_info' ? record : undefined);
  let info = kit.findRecord(file.tail(), '"session_info"', infoOf);
  if (!info && file.size > kit.SUMMARY_REACH) {
    for (const line of file.head()) if (line.includes('"session_info"')) info = infoOf(line.record()) ?? info;
  }
  return asText(info?.name);
}

/** The entries of the branch that the file ends on, last first. A damaged line is taken to have been on it. */
function* currentBranch(file: LineFile): Generator<Fields> {
  let parent: unknown;
  for (const line of file.tail()) {
    const record = line.record();
    if (record && parent !== undefined && record.id !== parent) continue;
    if (record) yield record;
    parent = record?.parentId;
    if (parent === null) return;
  }
}

/** Until the next turn, the file's last prompt may be one that /tree has left behind. */
function promptAfterJump(file: LineFile, { decode }: kit.Decoder): string | undefined {
  let isLast = true;
  for (const record of currentBranch(file)) {
    if (isLast && messageOf(record).role === 'assistant') break;
    isLast = false;
    const [first] = decode(record, undefined);
    if (first?.type === 'prompt') return first.text;
  }
  return undefined;
}

/**
 * The figure in pi's footer: all the tokens of the last good reply, and an estimate for what came after it.
 * After a compaction, pi too has none until the next reply.
 */
export function contextIn(file: LineFile): number | undefined {
  let later = 0;
  for (const record of currentBranch(file)) {
    if (RESIZING.includes(record.type)) break;
    const { role, stopReason, usage } = messageOf(record);
    const { totalTokens, input, output, cacheRead, cacheWrite } = asObject(usage);
    const measured = asCount(totalTokens) || kit.countTokens(kit.asTokens(input, output, cacheRead, cacheWrite));
    if (role === 'assistant' && stopReason !== 'aborted' && stopReason !== 'error' && measured > 0)
      return measured + later;
    later += Math.ceil(lengthOf(record.type === 'message' ? messageOf(record) : record) / CHARACTERS_PER_TOKEN);
  }
  return undefined;
}

/** The last is what oh-my-pi's /clear leaves. */
const RESIZING: readonly unknown[] = ['compaction', 'context_edit', 'reset_boundary'];
const CHARACTERS_PER_TOKEN = 4;
const IMAGE_LENGTH = 4800;

const totalLength = (...texts: unknown[]): number => kit.asTexts(texts).reduce((sum, { length }) => sum + length, 0);

/** How many characters of an entry pi counts for the model. */
function lengthOf({ content, summary, command, output, excludeFromContext }: Fields): number {
  if (excludeFromContext) return 0;
  const ofBlock = ({ type, text, thinking, name, arguments: input }: Fields): number =>
    type === 'image' ? IMAGE_LENGTH : totalLength(text, thinking, name, kit.jsonOf(input));
  return asObjects(content).reduce(
    (sum, block) => sum + ofBlock(block),
    totalLength(content, summary, command, output),
  );
}
