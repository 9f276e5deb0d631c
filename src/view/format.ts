// Writes durations, sizes, counts and costs for people to read.
import type { QuotaWindow, Total } from '../model/event.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../model/time.ts';

const TIME_UNITS = [
  ['d', DAY],
  ['h', HOUR],
  ['m', MINUTE],
] as const;

/** `45s`, `12m`, `3h`, `20d` */
export function formatDuration(milliseconds: number): string {
  const [letter, unit] = TIME_UNITS.find(([, length]) => milliseconds >= length) ?? ['s', SECOND];
  return `${Math.max(0, Math.floor(milliseconds / unit))}${letter}`;
}

/** `12m`, `3h 20m` */
export function formatLongDuration(milliseconds: number): string {
  const minutes = `${Math.floor((milliseconds % HOUR) / MINUTE)}m`;
  return milliseconds < HOUR ? minutes : `${Math.floor(milliseconds / HOUR)}h ${minutes}`;
}

/** As `du -h` does: `512B`, `1.5K`, `240M` */
export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power > 0 && amount < 9.95 ? 1 : 0)}${'BKMGT'[power]}`;
}

/** `1,234,567`. toLocaleString would spend 10 ms loading its tables. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `950`, `12.3k`, `4.5M` */
export function formatShortCount(count: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, count * 1.00005)) / 3));
  return power === 0 ? String(count) : `${(count / 1000 ** power).toFixed(1)}${' kMBT'[power]}`;
}

export function formatCost(dollars: number): string {
  if (dollars > 0 && dollars < 0.005) return '<$0.01';
  if (dollars < 999) return `$${dollars.toFixed(2)}`;
  const [whole, cents] = dollars.toFixed(2).split('.');
  return `$${formatCount(Number(whole))}.${cents}`;
}

/** A `~` marks a cost that rests on a guess, and a `+` one that leaves out a model with no price. */
export function costText({ cost, unpricedModels, estimatedModels }: Omit<Total, 'requests' | 'tokens'>): string | null {
  if (cost === null) return null;
  return (estimatedModels.length > 0 ? '~' : '') + formatCost(cost) + (unpricedModels.length > 0 ? '+' : '');
}

export const windowName = ({ minutes, name }: QuotaWindow): string =>
  minutes ? formatDuration(minutes * MINUTE) : name;

/** `5h 42% 7d 12%` */
export const windowsText = (windows: readonly QuotaWindow[]): string =>
  windows.map((window) => `${windowName(window)} ${Math.round(window.usedPercent)}%`).join(' ');
