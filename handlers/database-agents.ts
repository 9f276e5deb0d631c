import type { Handler } from '../src/kit/index.ts';
import { copilot } from './copilot/index.ts';
import { crush } from './crush/index.ts';
import { kilo } from './kilo.ts';

export const DATABASE_AGENTS: readonly Handler[] = [kilo, copilot, crush];
