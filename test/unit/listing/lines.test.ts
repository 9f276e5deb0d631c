import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineFile } from '../../../src/kit/lines.ts';

const WINDOW = 64 * 1024;
const near = (size) => fc.integer({ min: size - 3, max: size + 3 });
const lengths = fc.array(fc.oneof(fc.nat(3), near(WINDOW), near(WINDOW / 2), near(2 * WINDOW), fc.nat(WINDOW)), {
  maxLength: 7,
});
const reaches = fc.oneof(
  fc.constant(Infinity),
  near(WINDOW),
  near(2 * WINDOW),
  fc.integer({ min: 1, max: 4 * WINDOW }),
);

/** A file with lines of these lengths, and its lines as a plain split gives them. */
function fileOf(sizes) {
  const texts = sizes.map((size, at) => `${at}\r`.padEnd(size, 'abcdefg').slice(0, size));
  const content = Buffer.from(texts.join('\n'));
  let next = 0;
  const lines = texts.map((text) => {
    const offset = next;
    next += text.length + 1;
    return { offset, text };
  });
  const file = new LineFile({
    size: content.length,
    read: (target, position) => content.copy(target, 0, position),
    close() {},
  });
  return { file, lines: lines.filter(({ text }) => text !== '') };
}

const taken = (lines) => Array.from(lines, (line) => ({ offset: line.offset, text: line.text() }));
const holds = (check) => fc.assert(fc.property(lengths.map(fileOf), reaches, check), { seed: 20260304, numRuns: 400 });
const outline = (lines) => lines.map(({ offset, text }) => `${offset}+${text.length}`);

function expectSame(actual, expected) {
  expect(outline(actual)).toEqual(outline(expected));
  expect(actual.every(({ text }, at) => text === expected[at].text)).toBe(true);
}

test('head gives the lines that start within reach', () => {
  holds(({ file, lines }, reach) =>
    expectSame(
      taken(file.head(reach)),
      lines.filter(({ offset }) => offset < reach),
    ),
  );
});

test('tail gives, last first, the lines whose start can be seen within reach', () => {
  holds(({ file, lines }, reach) => {
    const within = lines.filter(({ offset }) => reach >= file.size || offset > file.size - reach);
    expectSame(taken(file.tail(reach)), within.reverse());
  });
});
