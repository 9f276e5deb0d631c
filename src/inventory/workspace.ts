import { findPlaces, type Places } from '../system/places.ts';
import { type Config, loadConfig } from './config.ts';
import { BUILT_IN_HANDLERS } from './handlers.ts';
import { configureInstances, type Instance } from './instances.ts';

/** What every command starts from. */
export interface Workspace {
  places: Places;
  config: Config;
  instances: readonly Instance[];
}

export async function openWorkspace(configPath: string | undefined): Promise<Workspace> {
  const places = findPlaces();
  const config = await loadConfig(places, configPath);
  return { places, config, instances: configureInstances(BUILT_IN_HANDLERS, config, places.home) };
}
