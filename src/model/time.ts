// Units of time, and durations and dates as people type them.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Readonly<Record<string, number>> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY, y: 365 * DAY };

/** Milliseconds in `90s`, `2h`, `1.5d` or `1h30m`. */
export function parseDuration(text: string): number | null {
  if (!/^((\d+\.?\d*|\.\d+)[smhdwy])+$/.test(text)) return null;
  const terms = [...text.matchAll(/([\d.]+)(\w)/g)];
  const duration = terms.reduce((total, [, count, unit = '']) => total + Number(count) * (UNITS[unit] ?? 0), 0);
  return Number.isFinite(duration) ? duration : null;
}

/** The moment that a duration before `now`, a day's name or an ISO date stands for. A date without a zone is local. */
export function parseMoment(text: string, now: number): number | null {
  const duration = parseDuration(text);
  if (duration !== null) return now - duration;
  const daysAgo = ['today', 'yesterday'].indexOf(text.toLowerCase());
  const today = new Date(now);
  if (daysAgo >= 0) return new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysAgo).getTime();
  const [, date, time = '00:00', zone = ''] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/.exec(text) ?? [];
  const moment = Date.parse(`${date}T${time}${zone}`);
  // Date.parse rolls 30 February over into March.
  return !Number.isNaN(moment) && new Date(`${date}T00:00Z`).toISOString().startsWith(`${date}`) ? moment : null;
}

export function epochSeconds(milliseconds: number): number {
  return Math.floor(milliseconds / SECOND);
}

/** As `2026-01-31`. */
export function localDay(time: number, { toMonday = false } = {}): string {
  const date = new Date(time);
  if (toMonday) date.setDate(date.getDate() - ((date.getDay() + 6) % 7));
  const twoDigits = (number: number): string => (number < 10 ? `0${number}` : `${number}`);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}
