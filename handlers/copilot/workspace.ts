// workspace.yaml is one flat mapping of scalars, which is too little YAML to load a parser for in every listing.
import { asText, parseJson, readOptional } from '../../src/kit/index.ts';

/** A key at the margin, the rest of its line, and the indented or empty lines after it. */
const ENTRY = /^(\w+): *([^\n]*)((?:\n(?: [^\n]*)?(?![^\n]))*)/gm;

export function readWorkspace(path: string): Record<string, string | undefined> {
  const entries = readOptional(path).replaceAll('\r\n', '\n').matchAll(ENTRY);
  return Object.fromEntries(Array.from(entries, ([, key, first = '', rest = '']) => [key, scalar(first, rest)]));
}

/** Lines are joined with spaces, even those of a block: only a title has several. */
function scalar(first: string, rest: string): string | undefined {
  const isBlock = /^[|>]/.test(first);
  const text = (isBlock ? rest : first + rest).trim().replace(/ *\n\s*/g, ' ');
  if (isBlock) return asText(text);
  if (text.startsWith("'")) return asText(text.slice(1, -1).replaceAll("''", "'"));
  if (text.startsWith('"')) return asText(parseJson(text) ?? text.slice(1, -1));
  return text === 'null' || text === '~' ? undefined : asText(text);
}
