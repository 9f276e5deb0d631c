// Prints each figure beside its target, as rows of a Markdown table. A miss makes the exit status 1.
const number = (value) => (value >= 100 || Number.isInteger(value) ? value.toFixed(0) : value.toFixed(1));

function row(what, figure, target, holds = true) {
  if (!holds) process.exitCode = 1;
  console.log(`| ${what} | ${figure} | ${target}${holds ? '' : ' **MISSED**'} |`);
}

export function heading(title) {
  console.log(`\n| ${title} | Measured | Target |\n| --- | --- | --- |`);
}

export const note = (what, value, unit) => row(what, `${number(value)}${unit === '×' ? '' : ' '}${unit}`, '');

export function atMost(what, value, limit, unit, detail = '') {
  row(what, `${number(value)}${unit}${detail && ` (${detail})`}`, `at most ${limit}${unit}`, value <= limit);
}

/** `timing` is from `Home.time`. */
export const timesNode = (what, { ms, times }, limit) => atMost(what, times, limit, '×', `${number(ms)} ms`);

export function timesOther(what, { ms, times }, limit) {
  row(what, `${times.toFixed(2)} times (${number(ms)} ms)`, `at most ${limit} times`, times <= limit);
}

export function faster(what, { ms, times }, factor) {
  row(what, `${number(1 / times)}× faster (${number(ms)} ms)`, `at least ${factor}×`, 1 / times >= factor);
}

export function allOf(what, count, total) {
  row(what, `${count} of ${total}`, 'all', count === total);
}
