// The note of what was running and where, from which `revive` works. If it is lost, `revive` only knows less.
import { readOptionalObject } from '../kit/files.ts';
import { asList, asNumber, asObject, asObjects, asText, asTexts, type Fields } from '../kit/json.ts';
import type { Place } from '../platform/windows.ts';
import { writeAtomically } from '../platform/writing.ts';

const FORMAT = 1;

/** A session as it was last seen running. Processes are given as `identityOf` gives them. */
export interface Sighting {
  handler: string;
  store: string;
  session: string;
  birth?: string;
  host: string;
  boot: string;
  namespace: string;
  processes: readonly string[];
  /** True while its process is the script of a window that agentps opened, and not yet the agent. */
  isScript: boolean;
  restrictions: readonly string[];
  tmux: (Place & { server: string }) | null;
}

export interface RunningNote {
  /** The boot in which the note was begun, and the time. Of what ran before then, it knows nothing. */
  boot: string;
  began: number;
  sightings: Sighting[];
  /** The sessions from before then that have since been opened or dismissed. */
  settled: string[];
}

const hasTexts = <Key extends string>(fields: Fields, ...keys: Key[]): fields is Fields & Record<Key, string> =>
  keys.every((key) => typeof fields[key] === 'string');

function sightingOf(fields: Fields): Sighting | [] {
  if (!hasTexts(fields, 'handler', 'store', 'session', 'host', 'boot', 'namespace')) return [];
  const { handler, store, session, host, boot, namespace } = fields;
  const place = asObject(fields.tmux);
  const tmux = hasTexts(place, 'socket', 'session', 'window', 'server')
    ? { socket: place.socket, session: place.session, window: place.window, server: place.server }
    : null;
  const [processes, isScript] = [asTexts(fields.processes), fields.isScript === true];
  // An empty argument counts, as in `--tools ''`.
  const restrictions = asList(fields.restrictions).map(String);
  return {
    handler,
    store,
    session,
    birth: asText(fields.birth),
    host,
    boot,
    namespace,
    processes,
    isScript,
    restrictions,
    tmux,
  };
}

/** Null where there is none, or it is damaged. A newer version's is left alone. */
export function readRunning(stateDir: string): RunningNote | 'newer' | null {
  const { format, boot, began, sightings, settled } = readOptionalObject(`${stateDir}/running.json`);
  if (format !== FORMAT) return (asNumber(format) ?? 0) > FORMAT ? 'newer' : null;
  return {
    boot: asText(boot) ?? '',
    began: asNumber(began) ?? 0,
    sightings: asObjects(sightings).flatMap(sightingOf),
    settled: asTexts(settled),
  };
}

/** It is wanted most after a power cut. */
export function writeRunning(stateDir: string, note: RunningNote): void {
  writeAtomically(`${stateDir}/running.json`, `${JSON.stringify({ format: FORMAT, ...note })}\n`, { durable: true });
}
