// The findings that doctor's checks give.
import type { Problem } from '../../model/errors.ts';

/** One thing that doctor has to say. It never holds a title or any other text of a conversation. */
export interface Finding {
  level: 'ok' | 'warning' | 'error';
  message: string;
}

export const okFinding = (message: string): Finding => ({ level: 'ok', message });
export const warningFinding = (message: string): Finding => ({ level: 'warning', message });
export const errorFinding = (message: string): Finding => ({ level: 'error', message });

export function findingOf({ message, incomplete }: Problem): Finding {
  return (incomplete ? errorFinding : warningFinding)(message);
}
