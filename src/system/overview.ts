import psList from 'ps-list';
import { errorMessage, Failure } from '../model/errors.ts';

export interface Overview {
  pid: number;
  commandLine: string;
  /** Percent of one core, averaged over its life. */
  cpu: number;
}

/** Every process as `ps` shows it. That is several times slower than our own reading, so only some views ask. */
export async function readOverview(): Promise<Map<number, Overview>> {
  try {
    const processes = await psList();
    return new Map(processes.map(({ pid, cmd = '', cpu = 0 }) => [pid, { pid, commandLine: cmd, cpu }]));
  } catch (error) {
    throw new Failure(`this view needs ps, from the procps package: ${errorMessage(error)}`);
  }
}
