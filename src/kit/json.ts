// Readers for data from outside. Each takes anything, and gives nothing where the shape is wrong.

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
  return asList(value).flatMap((item) => asText(item) ?? []);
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

export function parseJson(text: unknown): unknown {
  try {
    return typeof text === 'string' ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

export function parseObject(text: unknown): Fields {
  return asObject(parseJson(text));
}

/** The text block that `compact` leaves in the place of an image. Nobody wrote it, so it is no part of a message. */
export const IMAGE_MARK = '[image cut by agentps compact]';

/** The text of a message's content, which is a string or a list of blocks with `text`. */
export function textOf(content: unknown): string | undefined {
  if (typeof content === 'string') return asText(content);
  const texts = asObjects(content).flatMap(({ text }) => (text !== IMAGE_MARK && asText(text)) || []);
  return asText(texts.join('\n'));
}
