// A session's lines in a log that it shares with others.
import { appendFileSync, existsSync, lstatSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { readOptional, readWhole, stampOf } from '../../kit/files.ts';
import { makePrivateDirectory, PRIVATE_FILE } from '../../platform/writing.ts';
import { install, lstatIfThere } from './files.ts';

function stampAt(path: string): string {
  return existsSync(path) ? `${path} ${stampOf(statSync(path))}` : path;
}

/** The log that was last added to, so that it is not read again for each of many sessions. */
let known: { stamp: string; lines: Set<string>; isTorn: boolean } | undefined;

export function putBackLines(path: string, lines: readonly string[]): void {
  const stamp = stampAt(path);
  if (known?.stamp !== stamp) {
    const present = readOptional(path).split('\n');
    known = { stamp, lines: new Set(present), isTorn: present.at(-1) !== '' };
  }
  const log = known;
  const missing = lines.filter((line) => !log.lines.has(line));
  if (missing.length === 0) return;
  makePrivateDirectory(dirname(path));
  appendFileSync(path, `${log.isTorn ? '\n' : ''}${missing.join('\n')}\n`, { mode: PRIVATE_FILE });
  for (const line of missing) log.lines.add(line);
  known = { ...log, stamp: stampAt(path), isTorn: false };
}

/** Every other line stays byte for byte. It throws, and changes nothing, if the agent writes to the log meanwhile. */
export function removeLines(path: string, lines: readonly string[]): void {
  const stats = lstatIfThere(path);
  if (!stats?.isFile()) return;
  const going = new Set(lines.map((line) => Buffer.from(line).toString('latin1')));
  const staying = readWhole(path)
    .toString('latin1')
    .split('\n')
    .filter((line) => !going.has(line));
  install(path, true, (staged) => {
    writeFileSync(staged, staying.join('\n'), { encoding: 'latin1', mode: stats.mode, flush: true });
    if (stampOf(lstatSync(path)) !== stampOf(stats)) throw new Error('it was written to just now');
  });
}
