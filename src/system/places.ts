import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import { lazy } from '../model/collections.ts';

/** Where agentps keeps its own files. */
export interface Places {
  home: string;
  config: string;
  cache: string;
  data: string;
}

export const findPlaces = lazy((): Places => {
  const home = resolve(homedir());
  const under = (variable: string, usual: string): string => {
    const chosen = process.env[variable];
    return `${chosen && isAbsolute(chosen) ? chosen : `${home}/${usual}`}/agentps`;
  };
  return {
    home,
    config: under('XDG_CONFIG_HOME', '.config'),
    cache: under('XDG_CACHE_HOME', '.cache'),
    data: under('XDG_DATA_HOME', '.local/share'),
  };
});
