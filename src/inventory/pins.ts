// The sessions that the user has pinned.
import { readText } from '../kit/files.ts';
import { asList, asNumber, asObject, asText, parseObject } from '../kit/json.ts';
import { errorMessage, Failure, isAbsent } from '../model/errors.ts';
import { writeAtomically } from '../system/writing.ts';
import type { Row } from './row.ts';

const FORMAT = 1;
const DAMAGED = 'it is damaged: mend it, or move it away';

/** A pin goes with the conversation, whichever instance holds it. */
export interface Pin {
  handler: string;
  session: string;
  /** Where it was pinned, and where it is missed if it goes. */
  store: string;
}

const pathIn = (dataDir: string): string => `${dataDir}/pins.json`;

export function isPinOf({ handler, session }: Pin, { instance, id }: Row): boolean {
  return session === id && handler === instance.handler.name;
}

/** Throws for a file that is damaged or from a newer version, so that it is never written over. */
export function readPins(dataDir: string): Pin[] {
  try {
    const { format, pins } = parseObject(readText(pathIn(dataDir)));
    if ((asNumber(format) ?? 0) > FORMAT) throw new Error('it is from a newer agentps: upgrade to use it');
    if (format !== FORMAT || !Array.isArray(pins)) throw new Error(DAMAGED);
    return asList(pins).map((entry) => {
      const [handler, session, store] = ['handler', 'session', 'store'].map((key) => asText(asObject(entry)[key]));
      if (!handler || !session || !store) throw new Error(DAMAGED);
      return { handler, session, store };
    });
  } catch (error) {
    if (isAbsent(error)) return [];
    throw new Failure(`cannot use ${pathIn(dataDir)}: ${errorMessage(error)}`);
  }
}

export function writePins(dataDir: string, pins: readonly Pin[]): void {
  writeAtomically(pathIn(dataDir), `${JSON.stringify({ format: FORMAT, pins }, null, 1)}\n`, { durable: true });
}
