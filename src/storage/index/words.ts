// Scripts that are written without spaces are indexed a character at a time, so that any run of them is a phrase.

export const UNSPACED =
  '\\u0e00-\\u0eff\\u1780-\\u17ff\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\uf900-\\ufaff\\uff66-\\uff9f\\u{20000}-\\u{3ffff}';
/** A longer run is taken in pieces, since matching takes stack for each character. */
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]{1,4096}`, 'gu');
const NOT_ASCII = /[\u0080-\uffff]/;
/** A control character, which no indexed text holds. */
const BREAK = '\u001f';

export function toIndexed(text: string): string {
  return NOT_ASCII.test(text)
    ? text.normalize().replace(UNSPACED_RUN, (run) => BREAK + [...run].join(BREAK) + BREAK)
    : text;
}

export function fromIndexed(text: string): string {
  return text.replaceAll(BREAK, '');
}
