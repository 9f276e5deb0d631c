// Reads the earliest transcripts, which are plain text, into the messages that later ones hold.

import type { Fields } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';

export const isPlainText = (path: string): boolean => path.endsWith('.txt');

const SPEAKER = /^(user|assistant):\r?$/m;
/** A marked line, and the indented or empty lines under it. */
const SECTION = /^(\[(?:Thinking|Tool call|Tool result)\].*(?:\r?\n(?:[ \t].*)?$)*)/m;

export function plainMessages(path: string): Fields[] {
  const [before, ...pieces] = kit.readText(path).split(SPEAKER);
  if (pieces.length === 0 && before?.trim()) throw new kit.NotUnderstood('not a Cursor transcript');
  return pieces.flatMap((role, at) => {
    const text = pieces[at + 1] ?? '';
    if (at % 2 === 1) return [];
    return { role, content: role === 'user' ? [{ type: 'text', text }] : text.split(SECTION).flatMap(partOf) };
  });
}

/** A call's arguments are JSON, or a line each. */
function partOf(text: string): Fields | [] {
  if (!SECTION.test(text)) return { type: 'text', text };
  const [, name, body = ''] = /^\[Tool call\] (\S+)(.*)/s.exec(text) ?? [];
  const lines = Array.from(body.matchAll(/^\s+(\w+)(?:=|: )(.*)$/gm), ([, key, value]) => [key, value]);
  return name ? { type: 'tool_use', name, input: kit.parseJson(body) ?? Object.fromEntries(lines) } : [];
}
