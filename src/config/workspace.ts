// Opens what every command starts from: the folders, the configuration, the handlers and their instances.

import { type Config, loadConfig } from './config.ts';
import { type Handlers, loadHandlers } from './handlers.ts';
import { configureInstances, type Instance } from './instances.ts';
import { findPlaces, type Places } from './places.ts';

/** What every command starts from. */
export interface Workspace {
  places: Places;
  config: Config;
  handlers: Handlers;
  instances: readonly Instance[];
}

export async function openWorkspace(configPath: string | undefined): Promise<Workspace> {
  const places = findPlaces();
  const config = await loadConfig(places, configPath);
  const handlers = await loadHandlers(places);
  return { places, config, handlers, instances: configureInstances(handlers, config, places.home) };
}
