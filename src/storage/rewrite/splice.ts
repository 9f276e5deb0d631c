// Changes values in the bytes of a JSON record. Parsing it and writing it out again would also change large numbers,
// escapes and invalid UTF-8 in all the values that are meant to stay.
import type { Fields } from '../../kit/json.ts';
import type { RecordEdit } from '../../kit/rewrite.ts';

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('"\\,:{}[]');

interface Frame {
  holder: unknown;
  /** Null in an object, until the next key has been read. */
  key: string | number | null;
  valueStart: number;
}

/** `record` is what `json` parses to. Gives its new bytes, or undefined if the edit changes nothing. */
export function editRecord(json: () => Buffer, record: Fields, edit: RecordEdit): Buffer | 'drop' | undefined {
  const changes = new Map<unknown, Map<Frame['key'], unknown>>();
  const verdict = edit.apply(record, (holder, key, value) => {
    if (Reflect.get(holder, key) !== value) changes.set(holder, (changes.get(holder) ?? new Map()).set(key, value));
  });
  return verdict ?? (changes.size > 0 ? splice(json(), record, changes) : undefined);
}

function splice(
  json: Buffer,
  record: Fields,
  changes: ReadonlyMap<unknown, ReadonlyMap<Frame['key'], unknown>>,
): Buffer {
  const spans: { start: number; end: number; value: unknown }[] = [];
  const stack: Frame[] = [];
  for (let at = 0; at < json.length; at++) {
    const [byte, frame] = [json[at], stack.at(-1)];
    if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      const holder = frame ? Reflect.get(Object(frame.holder), frame.key ?? '') : record;
      stack.push({ holder, key: byte === OPEN_ARRAY ? 0 : null, valueStart: at + 1 });
    } else if (!frame) continue;
    else if (byte === QUOTE) {
      const end = closingQuote(json, at);
      frame.key ??= String(JSON.parse(json.toString('utf8', at, end + 1)));
      at = end;
    } else if (byte === COLON) frame.valueStart = at + 1;
    else if (byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      const own = changes.get(frame.holder);
      if (own?.has(frame.key)) {
        // A change inside a value that is itself replaced has no place left.
        while ((spans.at(-1)?.start ?? -1) >= frame.valueStart) spans.pop();
        spans.push({ start: frame.valueStart, end: at, value: own.get(frame.key) });
      }
      if (byte !== COMMA) stack.pop();
      Object.assign(frame, { key: typeof frame.key === 'number' ? frame.key + 1 : null, valueStart: at + 1 });
    }
  }
  const parts = spans.flatMap(({ start, value }, index) => [
    json.subarray(spans[index - 1]?.end ?? 0, start),
    Buffer.from(JSON.stringify(value)),
  ]);
  return Buffer.concat([...parts, json.subarray(spans.at(-1)?.end ?? 0)]);
}

function closingQuote(json: Buffer, opening: number): number {
  let at = opening + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}
