// Reads values of unknown shape. Each reader takes anything, and gives nothing where the shape is wrong, since an
// agent can change its format with any release.

export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = Object.freeze({});

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): Fields {
  return isObject(value) ? value : NO_FIELDS;
}

export function asList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asObjects(value: unknown): Fields[] {
  return asList(value).filter(isObject);
}

/** A string that is not empty. */
export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function asTexts(value: unknown): string[] {
  return asList(value).filter((item): item is string => asText(item) !== undefined);
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

const LATEST_DATE = 8.64e15;

/** Epoch milliseconds, from those or from an ISO date. */
export function asTime(value: unknown): number | undefined {
  const time = asNumber(typeof value === 'string' ? Date.parse(value) : value);
  return time !== undefined && time > 0 && time < LATEST_DATE ? time : undefined;
}

/** Two characters can stand for an object of 64 bytes, so a text within the size limit could still exhaust the heap. */
const MOST_VALUES = 8_000_000;
const [QUOTE, BACKSLASH, COMMA, OPEN_BRACE, OPEN_BRACKET] = Array.from('"\\,{[', (char) => char.charCodeAt(0));

function hasTooManyValues(text: string): boolean {
  if (text.length <= MOST_VALUES) return false;
  let values = 0;
  for (let at = 0, isInText = false; at < text.length && values <= MOST_VALUES; at++) {
    const code = text.charCodeAt(at);
    if (code === BACKSLASH) at++;
    else if (code === QUOTE) isInText = !isInText;
    else if (!isInText && (code === COMMA || code === OPEN_BRACE || code === OPEN_BRACKET)) values++;
  }
  return values > MOST_VALUES;
}

export function parseJson(text: unknown): unknown {
  try {
    return typeof text === 'string' && !hasTooManyValues(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

export function parseObject(text: unknown): Fields {
  return asObject(parseJson(text));
}

/** A value as JSON, or nothing: JSON.parse reads nesting that is too deep to write. */
export function jsonOf(value: unknown): string {
  try {
    return JSON.stringify(value) ?? '';
  } catch {
    return '';
  }
}

/** The text block that `compact` leaves in the place of an image. Nobody wrote it, so it is no part of a message. */
export const IMAGE_MARK = '[image cut by agentps compact]';

/** The text of a message's content, which is a string or a list of blocks with `text`. */
export function textOf(content: unknown): string | undefined {
  if (typeof content === 'string') return asText(content);
  const texts = asObjects(content).flatMap(({ text }) => (text !== IMAGE_MARK && asText(text)) || []);
  return asText(texts.join('\n'));
}
