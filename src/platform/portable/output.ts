// Reads what ps, lsof and mount print, on macOS and on Linux.

import type { Mount } from '../index.ts';

/** Both manuals have these keywords. The name and the arguments may hold spaces, so the start stands between them. */
export const PS_KEYWORDS = ['pid', 'ppid', 'pgid', 'tpgid', 'uid', 'rss', 'state', 'tty', 'ucomm', 'lstart', 'args'];

export interface Listed {
  pid: number;
  parentPid: number;
  groupId: number;
  foregroundGroup: number;
  uid: number;
  rssBytes: number;
  /** A letter, and on macOS further flags. */
  state: string;
  /** Under /dev. */
  tty: string | null;
  name: string;
  /** Epoch milliseconds, in whole seconds. */
  started: number;
  /** Its arguments, with spaces between them and within them alike. */
  commandLine: string;
}

const PS_LINE =
  /^ *(\d+) +(\d+) +(\d+) +(-?\d+) +(-?\d+) +(\d+) +(\S+) +(\S+) +(.*?) +\w{3} (\w{3} +\d\d? \d\d:\d\d:\d\d \d{4}) *(.*)$/gm;

/** ps must have run in UTC, with English names for dates. */
export function parsePs(output: string): Listed[] {
  return Array.from(output.matchAll(PS_LINE), (match) => {
    const [pid = 0, parentPid = 0, groupId = 0, foregroundGroup = 0, uid = 0, kib = 0] = match.slice(1, 7).map(Number);
    const [state = '', tty = '', name = '', start, commandLine = ''] = match.slice(7);
    return {
      ...{ pid, parentPid, groupId, foregroundGroup, uid, state, name, commandLine },
      rssBytes: kib * 1024,
      tty: /^[?-]+$/.test(tty) ? null : tty,
      started: Date.parse(`${start} UTC`),
    };
  });
}

/** Only the program and its script decide what a process is, and they are among the first words. */
const WORDS_MENDED = 4;
const MOST_SPACES_IN_PATH = 5;

/** Splits at spaces, and joins again the words of a path that exists. An argument with a space in it stays split. */
export function splitCommandLine(commandLine: string, isFile: (path: string) => boolean): string[] {
  const words = commandLine.split(' ').filter(Boolean);
  for (let at = 0; at < WORDS_MENDED; at++) {
    if (!words[at]?.startsWith('/')) continue;
    const following = words.slice(at + 1, at + 1 + MOST_SPACES_IN_PATH);
    const end = following.findIndex((word) => word.startsWith('/'));
    const parts = end < 0 ? following : following.slice(0, end);
    const pathOf = (count: number): string => words.slice(at, at + 1 + count).join(' ');
    const count = 1 + parts.findIndex((part, more) => part.includes('/') && isFile(pathOf(more + 1)));
    if (count > 0) words.splice(at, count + 1, pathOf(count));
  }
  return words;
}

/** The fields that `parseLsof` needs: process, descriptor, access, type and name. */
export const LSOF_FIELDS = 'pfatn';

export interface OpenFile {
  /** A number, or a word such as `cwd` or `txt`. */
  descriptor: string;
  isWritten: boolean;
  type: string;
  name: string;
}

const ESCAPES: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', '\\': '\\' };

/** In the C locale, lsof writes each byte outside ASCII as `\xc3`. Linux adds a remark after some names. */
function plainName(shown: string): string {
  const bytes = shown
    .replace(/ \(deleted\)$| type=[A-Z]+( \([A-Z]+\))?$/, '')
    .replace(/\\(?:x([0-9a-f]{2})|([bfnrt\\]))/g, (_, code?: string, letter = '') =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? ''),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

/** By PID. `output` is its bytes as Latin-1. */
export function parseLsof(output: string): Map<number, OpenFile[]> {
  const byPid = new Map<number, OpenFile[]>();
  let files: OpenFile[] = [];
  for (const line of output.split('\n')) {
    const [field, value, file] = [line[0], line.slice(1), files.at(-1)];
    if (field === 'p') {
      files = [];
      byPid.set(Number(value), files);
    } else if (field === 'f') files.push({ descriptor: value, isWritten: false, type: '', name: '' });
    else if (field === 'a' && file) file.isWritten = value === 'w' || value === 'u';
    else if (field === 't' && file) file.type = value;
    // Linux names the link that it may not read.
    else if (field === 'n' && file && !/^\/proc\/\d+\/\w+( \(.*)?$/.test(value)) file.name = plainName(value);
  }
  return byPid;
}

/** `DEVICE on POINT (TYPE, OPTIONS)` on macOS, and `DEVICE on POINT type TYPE (OPTIONS)` on Linux. */
export function parseMount(output: string): Mount[] {
  const lines = output.matchAll(/^.*? on (\/.+?) (?:type (\S+) \(.*\)|\(([^,()]+)[^()]*\))$/gm);
  return Array.from(lines, ([, point = '', linuxType, macType = '']) => ({ point, type: linuxType ?? macType }));
}
