import type { Handler } from '../src/kit/index.ts';

export const DATABASE_AGENTS: readonly Handler[] = [];
