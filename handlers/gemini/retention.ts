import { asObject, asText, parseObject, type Retention, readOptional, type Store } from '../../src/kit/index.ts';

const DEFAULT_AGE = '30d';
const DAYS_IN: Readonly<Record<string, number>> = { h: 1 / 24, d: 1, w: 7, m: 30 };
/** Gemini allows comments in its settings. A string is matched first, so that a URL in one is not taken for a comment. */
const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;

/** Gemini sweeps a project's sessions whenever it starts in that project. */
export function retention(store: Store): Retention | null {
  const path = `${store.dir}/settings.json`;
  const { general } = parseObject(readOptional(path).replace(STRING_OR_COMMENT, '$1'));
  const { enabled, maxAge } = asObject(asObject(general).sessionRetention);
  const [, count, unit = ''] = /^(\d+)([hdwm])$/.exec(asText(maxAge) ?? DEFAULT_AGE) ?? [];
  if (enabled === false || !count) return null;
  return {
    days: Number(count) * (DAYS_IN[unit] ?? 1),
    remedy: `set general.sessionRetention.enabled to false in ${path}`,
  };
}
