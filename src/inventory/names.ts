// The names that the user has given to sessions.
import { readText } from '../kit/files.ts';
import { asNumber, asObjects, asText, parseObject } from '../kit/json.ts';
import { errorMessage, Failure, isAbsent } from '../model/errors.ts';
import { writeAtomically } from '../system/writing.ts';

const FORMAT = 1;

/** A name goes with the conversation, whichever instance holds it. */
export interface Name {
  handler: string;
  session: string;
  name: string;
}

const pathIn = (dataDir: string): string => `${dataDir}/names.json`;

/** Throws for a file that is damaged or from a newer version, so that it is never written over. */
export function readNames(dataDir: string): Name[] {
  try {
    const { format, names } = parseObject(readText(pathIn(dataDir)));
    if ((asNumber(format) ?? 0) > FORMAT) throw new Error('it is from a newer agentps: upgrade to use it');
    if (format !== FORMAT || !Array.isArray(names)) throw new Error('it is damaged: mend it, or move it away');
    return asObjects(names).map((entry) => ({
      handler: asText(entry.handler) ?? '',
      session: asText(entry.session) ?? '',
      name: asText(entry.name) ?? '',
    }));
  } catch (error) {
    if (isAbsent(error)) return [];
    throw new Failure(`cannot use ${pathIn(dataDir)}: ${errorMessage(error)}`);
  }
}

export function writeNames(dataDir: string, names: readonly Name[]): void {
  writeAtomically(pathIn(dataDir), `${JSON.stringify({ format: FORMAT, names }, null, 1)}\n`, { durable: true });
}
