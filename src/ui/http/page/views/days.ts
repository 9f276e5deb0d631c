// Days, as the API writes them and as people read them.
import { localDay } from '../../../../model/time.ts';

/** The last days up to today, the oldest first. */
export function lastDays(count: number): string[] {
  const today = new Date();
  return Array.from({ length: count }, (_, at) =>
    localDay(new Date(today.getFullYear(), today.getMonth(), today.getDate() - (count - 1 - at)).getTime()),
  );
}

export const dayName = (day = '', weekday?: 'long'): string =>
  new Date(`${day}T12:00`).toLocaleDateString(undefined, { weekday, month: 'short', day: 'numeric' });
