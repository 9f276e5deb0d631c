// The sessions that agentps has started and has yet to identify, each with the name or the parent that awaits it.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { readOptionalObject } from '../kit/files.ts';
import { asNumber, asText, asTexts } from '../kit/json.ts';
import { writeAtomically } from '../platform/writing.ts';

const FORMAT = 1;

export interface Start {
  /** Names its file. */
  key: string;
  handler: string;
  store: string;
  cwd: string;
  time: number;
  name?: string;
  parent?: string;
  /** It is known by a text that only its first prompt has, or else by the process that started it. */
  mark?: string;
  launcher?: string;
  /** The sessions that it cannot be. */
  others: string[];
}

const fileOf = (stateDir: string, key: string): string => `${stateDir}/starts/${key}.json`;

export function readStarts(stateDir: string): Start[] {
  const names = existsSync(`${stateDir}/starts`) ? readdirSync(`${stateDir}/starts`) : [];
  return names.flatMap((file) => {
    const key = /^(\w+)\.json$/.exec(file)?.[1];
    const fields = key ? readOptionalObject(fileOf(stateDir, key)) : {};
    const [handler, store, cwd, name, parent, mark, launcher] = [
      'handler',
      'store',
      'cwd',
      'name',
      'parent',
      'mark',
      'launcher',
    ].map((field) => asText(fields[field]));
    if (fields.format !== FORMAT || !key || !handler || !store || !cwd) return [];
    const [time, others] = [asNumber(fields.time) ?? 0, asTexts(fields.others)];
    return { key, handler, store, cwd, time, name, parent, mark, launcher, others };
  });
}

export function writeStart(stateDir: string, { key, ...start }: Start): void {
  writeAtomically(fileOf(stateDir, key), `${JSON.stringify({ format: FORMAT, ...start })}\n`, { durable: false });
}

export const hasStart = (stateDir: string, key: string): boolean => existsSync(fileOf(stateDir, key));
export const removeStart = (stateDir: string, key: string): void => rmSync(fileOf(stateDir, key), { force: true });
