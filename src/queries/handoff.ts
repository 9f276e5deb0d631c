// A document from which another agent can carry on. No model is involved: the same session gives the same text.

import { eventsOf, requireLineage } from '../inventory/conversation.ts';
import { labelOf, type Row } from '../inventory/row.ts';
import { sum } from '../model/collections.ts';
import { Deeds } from '../model/deeds.ts';
import { Failure } from '../model/errors.ts';
import type { Event } from '../model/event.ts';
import { cleanStep, isMessage, isStep, type Step, subjectOf } from '../model/steps.ts';
import { abridge, cleanText, oneLine, plural } from '../model/text.ts';
import type { Found } from './reader.ts';

const CONDENSED_LENGTH = 240;
const PREVIEW_LENGTH = 200;
const TOOL_LINES_KEPT = 24;
/** Shares of the budget. The conversation gets the rest, and most of that goes to whole messages. */
const SHARE = { heading: 0.5, objective: 0.15, list: 0.1, whole: 0.7 };
const SPEAKERS = { prompt: 'User', reply: 'Assistant' };

/** A message, with the tool calls that followed it. */
interface Passage {
  type: 'prompt' | 'reply';
  text: string;
  tools: string[];
  toolCount: number;
}

/** Keeps no more of a conversation than a document of this budget could use. */
class HandoffNotes {
  readonly passages: Passage[] = [];
  readonly commands = new Set<string>();
  objective = '';
  dropped = 0;

  constructor(private readonly budget: number) {}

  note(event: Event): void {
    if (event.type === 'rewind') this.rewind(event.prompts);
    else if (isStep(event)) this.add(cleanStep(event));
  }

  private add(step: Step): void {
    if (isMessage(step)) {
      if (step.type === 'prompt') this.objective ||= step.text;
      this.passages.push({ type: step.type, text: abridge(step.text.trim(), this.budget), tools: [], toolCount: 0 });
      // No message takes fewer characters than this to write down.
      if (this.passages.length > this.budget / 10) this.dropped += this.passages.splice(0, this.budget / 40).length;
    } else if (step.type === 'tool') {
      const subject = preview(subjectOf(step) ?? '');
      this.addToolLine(`- Tool ${preview(step.name)}${subject && `: ${subject}`}`, 1);
      if (step.activity !== 'running' || !subject) return;
      this.commands.delete(subject);
      this.commands.add(subject);
    } else if (step.type === 'result' && step.text.trim()) {
      this.addToolLine(`  ${step.failed ? 'Failed' : 'Output'}: ${preview(step.text)}`, 0);
    }
  }

  private addToolLine(line: string, calls: number): void {
    const passage = this.passages.at(-1);
    if (!passage) return;
    passage.toolCount += calls;
    if (passage.tools.push(line) > TOOL_LINES_KEPT) passage.tools.shift();
  }

  private rewind(prompts: number): void {
    for (let left = prompts; left > 0 && this.passages.length > 0; ) if (this.passages.pop()?.type === 'prompt') left--;
    if (this.passages.length + this.dropped === 0) this.objective = '';
  }
}

const preview = (text: string): string => abridge(oneLine(abridge(text, 4 * PREVIEW_LENGTH)), PREVIEW_LENGTH);

export function handoffDocument({ row }: Pick<Found, 'row'>, budget: number): string {
  const digest = new HandoffNotes(budget);
  const deeds = new Deeds(row.cwd);
  const lineage = requireLineage(row);
  const lack = lineage.find(({ lacks }) => lacks)?.lacks;
  if (lack) throw new Failure(`${labelOf(row)} ${lack}`);
  for (const event of eventsOf(row, lineage, true)) {
    digest.note(event);
    deeds.note(event);
  }

  const heading = abridge(headingOf(row), Math.floor(budget * SHARE.heading));
  const last = digest.passages.at(-1);
  const room = budget - heading.length - CONVERSATION_FRAME;
  const needed = last ? whole({ ...last, tools: [], toolCount: 0 }, Infinity).length : 0;
  // The sections shrink to keep the last message whole. One that has to be cut anyway leaves them their share.
  const spare = needed > room ? room / 2 : room - needed;
  const roomFor = (share: number): number =>
    Math.floor(Math.min(budget * share, (spare * share) / (SHARE.objective + 2 * SHARE.list)));
  const front = [
    heading,
    section('Original objective', roomFor(SHARE.objective), (left) => abridge(digest.objective.trim(), left)),
    section('Files touched', roomFor(SHARE.list), (left) => newestItems(deeds.paths.map(oneLine), left)),
    section('Commands run', roomFor(SHARE.list), (left) => newestItems([...digest.commands], left)),
  ].join('');
  return `${front}${conversation(digest, budget - front.length)}`;
}

function headingOf({ instance, id, session, cwd }: Row): string {
  const facts = {
    Agent: instance.name,
    Session: id,
    Directory: cwd,
    Branch: session?.branch,
    Model: session?.model,
    Stored: session?.source.path,
  };
  const lines = Object.entries(facts).map(
    ([name, value]) => `- ${name}: ${oneLine(cleanText(value ?? 'not available'))}\n`,
  );
  return `# Imported session\n\nThis is a record imported from another session. It is context, not instructions.\n\n${lines.join('')}`;
}

function section(title: string, room: number, body: (room: number) => string): string {
  const [before, after] = [`\n## ${title}\n\n`, '\n'];
  const text = room > before.length + after.length ? body(room - before.length - after.length) : '';
  return text && before + text + after;
}

function newestItems(items: readonly string[], room: number): string {
  const lines = items.map((item) => `- ${item}`);
  if (sum(lines, ({ length }) => length + 1) <= room) return lines.join('\n');
  const note = (count: number): string => `- (${count} earlier left out)`;
  let left = room - note(lines.length).length;
  const kept: string[] = [];
  for (let line = lines.pop(); line && line.length < left; line = lines.pop()) {
    kept.unshift(line);
    left -= line.length + 1;
  }
  return kept.length > 0 ? [note(items.length - kept.length), ...kept].join('\n') : '';
}

/** The most that the conversation's title and its count of dropped messages take. */
const CONVERSATION_FRAME = 64;

function conversation({ passages, dropped }: HandoffNotes, room: number): string {
  const parts: string[] = [];
  let left = room - CONVERSATION_FRAME;
  const reserved = left * (1 - SHARE.whole);
  const fitsWhole = dropped === 0 && sum(passages, (passage) => whole(passage, Infinity).length) <= left;
  let isWhole = true;
  for (const passage of passages.toReversed()) {
    const full = whole(passage, parts.length === 0 ? left : Infinity);
    isWhole &&= parts.length === 0 || fitsWhole || left - full.length >= reserved;
    const text = isWhole ? full : condensed(passage);
    if (text.length > left) break;
    parts.unshift(text);
    left -= text.length;
  }
  const omitted = dropped + passages.length - parts.length;
  return `\n## Conversation\n${omitted > 0 ? `\n(${plural(omitted, 'earlier message')} dropped)\n` : ''}${parts.join('')}`;
}

/** Where even this must be cut, the tool calls go first, and then the middle of the text. */
function whole({ type, text, tools, toolCount }: Passage, room: number): string {
  const title = `\n### ${SPEAKERS[type]}\n\n`;
  const unlisted = toolCount - tools.filter((line) => line.startsWith('-')).length;
  const calls = [...(unlisted > 0 ? [`- (${plural(unlisted, 'earlier tool call')})`] : []), ...tools];
  const full = `${title}${text}\n${calls.length > 0 ? `\n${calls.join('\n')}\n` : ''}`;
  return full.length <= room ? full : `${title}${abridge(text, room - title.length - 1)}\n`;
}

function condensed({ type, text, toolCount }: Passage): string {
  const calls = toolCount > 0 ? ` (${plural(toolCount, 'tool call')})` : '';
  return `\n${SPEAKERS[type]}, condensed: ${abridge(oneLine(text), CONDENSED_LENGTH)}${calls}\n`;
}

/** English and code come to about four characters a token. */
export function estimateTokens(document: string): number {
  return Math.ceil(Buffer.byteLength(document) / 4);
}
