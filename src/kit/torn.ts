const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE] = Buffer.from('"\\{}');
const SPACE = Buffer.from(' \t\r');
const BEFORE_A_VALUE = Buffer.from(':,[');

function lastBefore(line: Buffer, end: number): number {
  let at = end - 1;
  while (at >= 0 && SPACE.includes(line[at] ?? 0)) at--;
  return at;
}

function isEscaped(line: Buffer, quote: number): boolean {
  let at = quote;
  while (line[at - 1] === BACKSLASH) at--;
  return (quote - at) % 2 === 1;
}

/**
 * A writer that is killed leaves half a record, and the next one goes on the same line. This finds where that one
 * starts, by matching braces from the end. An object that could be a part of the torn record does not count.
 */
export function startAfterTear(line: Buffer): number | undefined {
  let at = lastBefore(line, line.length);
  if (line[at] !== CLOSE_BRACE) return undefined;
  for (let depth = 0, isInText = false; at > 0; at--) {
    const byte = line[at];
    if (byte === QUOTE && !isEscaped(line, at)) isInText = !isInText;
    else if (isInText) continue;
    else if (byte === CLOSE_BRACE) depth++;
    else if (byte === OPEN_BRACE && --depth === 0) break;
  }
  const isNested = BEFORE_A_VALUE.includes(line[lastBefore(line, at)] ?? 0);
  return at > 0 && line[at + 1] === QUOTE && !isNested ? at : undefined;
}
