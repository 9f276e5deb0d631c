// Where agentps keeps its own files. Cron and ssh lack the XDG variables of the user's shell, so a run that has them
// leaves a pointer in the default place, and a run without them follows it.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import { readOptionalObject, realPath } from '../kit/files.ts';
import { asNumber, asText, asTexts } from '../kit/json.ts';
import { makePrivateDirectory, writeAtomically } from '../platform/writing.ts';

export interface Places {
  home: string;
  config: string;
  cache: string;
  data: string;
  /** What was running, and the like. If it is lost, agentps only knows less. */
  state: string;
  /** The data folders of the user's other environments. Their pins hold here too, and their trash is shown. */
  otherData: string[];
  pointer: string;
}

const FORMAT = 1;
/** A folder there is tried once and forgotten, so no later run is sent to it. */
const TEMPORARY = /^(\/var)?\/tmp\//;

function chosen(variable: string): string | undefined {
  const value = process.env[variable];
  return value && isAbsolute(value) ? resolve(value, 'agentps') : undefined;
}

export const cacheFolder = (): string => chosen('XDG_CACHE_HOME') ?? resolve(homedir(), '.cache/agentps');

export function findPlaces(): Places {
  const home = resolve(homedir());
  const usual = {
    config: `${home}/.config/agentps`,
    data: `${home}/.local/share/agentps`,
    state: `${home}/.local/state/agentps`,
  };
  const [config, data, state] = ['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME'].map(chosen);
  const pointer = `${usual.data}/places.json`;

  const isScratch = (path: string): boolean => TEMPORARY.test(path) && !TEMPORARY.test(home);
  const stored = existsSync(pointer) ? readOptionalObject(pointer) : {};
  const known = {
    config: asText(stored.config),
    state: asText(stored.state),
    data: asTexts(stored.data).filter((folder) => !isScratch(folder) || existsSync(folder)),
  };
  const hasSettings = (folder: string): boolean =>
    ['config.toml', 'handlers'].some((name) => existsSync(`${folder}/${name}`));
  const isNewConfig =
    config && ![usual.config, known.config].includes(config) && !isScratch(config) && hasSettings(config);
  const isNewData = data && ![usual.data, ...known.data].includes(data);
  const [newConfig, newData] = [isNewConfig ? config : null, isNewData ? data : null];
  const newState = state && state !== (known.state ?? usual.state) && !isScratch(state) ? state : null;
  if ((newConfig || newData || newState) && (asNumber(stored.format) ?? FORMAT) <= FORMAT) {
    try {
      if (newData) makePrivateDirectory(newData);
      const next = {
        format: FORMAT,
        config: newConfig ?? known.config,
        data: known.data.concat(newData ?? []),
        state: newState ?? known.state,
      };
      writeAtomically(pointer, `${JSON.stringify(next, null, 1)}\n`, { durable: true });
    } catch {
      // Where the home is read-only, cron can delete nothing either.
    }
  }

  // Someone who has pinned or named a session in the default place works there by hand.
  const isUsedByHand = (): boolean => ['pins', 'names'].some((list) => existsSync(`${usual.data}/${list}.json`));
  const pointed = known.data.find((folder) => !isScratch(folder) && existsSync(folder));
  const ownData = data ?? (pointed && !isUsedByHand() ? pointed : usual.data);
  const others = data && isScratch(data) ? [] : [...(existsSync(usual.data) ? [usual.data] : []), ...known.data];
  return {
    home,
    config: config ?? (known.config && !hasSettings(usual.config) ? known.config : usual.config),
    cache: cacheFolder(),
    data: ownData,
    state: state ?? known.state ?? usual.state,
    otherData: others.filter((folder) => realPath(folder) !== realPath(ownData)),
    pointer,
  };
}
