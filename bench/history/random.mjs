// Made-up text and ids. The same seed gives the same bytes.
let state = 1;

export function seed(value) {
  state = value * 2654435761 || 1;
}

export function random() {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return (state >>> 0) / 2 ** 32;
}

export const between = (low, high) => low + Math.floor(random() * (high - low + 1));
export const hex = (length) => Array.from({ length }, () => between(0, 15).toString(16)).join('');
export const uuid4 = () => `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(12)}`;
export const uuid7 = (time) =>
  `${time.toString(16).padStart(12, '0').replace(/.{8}/, '$&-')}-7${hex(3)}-9${hex(3)}-${hex(12)}`;

seed(1);
// Word frequencies fall off as in real prose. No word has an x, y or z, which leaves those for planted words.
const syllable = () => 'bcdfghklmnprstv'[between(0, 14)] + 'aeiou'[between(0, 4)];
const words = Array.from({ length: 40_000 }, () => Array.from({ length: between(1, 4) }, syllable).join(''));
export const word = () => words[Math.floor(words.length ** random()) - 1];
const prosePool = Array.from({ length: 1_500_000 }, word).join(' ');
const codeLine = (_, number) => `${number}\t  const ${word()} = ${word()}("${word()}", ${word()});`;
const codePool = Array.from({ length: 90_000 }, codeLine).join('\n');

function slice(pool, size) {
  const start = between(0, pool.length - size);
  return pool.slice(start, start + size).trim();
}

export const prose = (low, high) => slice(prosePool, between(low, high));
export const boilerplate = (size) => prosePool.slice(0, size);
export const toolOutput = () => slice(codePool, Math.floor(150 * 120 ** random()));
