import { asNumber, type Retention, readOptionalObject, type Store } from '../../src/kit/index.ts';

const DEFAULT_DAYS = 30;
const MANAGED_SETTINGS = '/etc/claude-code/managed-settings.json';

/** Claude sweeps the whole store a few seconds into each launch. A project's own settings can differ. */
export function retention(store: Store): Retention {
  const daysIn = (path: string): number | undefined => asNumber(readOptionalObject(path).cleanupPeriodDays);
  const settings = daysIn(MANAGED_SETTINGS) === undefined ? `${store.dir}/settings.json` : MANAGED_SETTINGS;
  return { days: daysIn(settings) ?? DEFAULT_DAYS, remedy: `set "cleanupPeriodDays": 36500 in ${settings}` };
}
