import type { Handler } from '../src/kit/index.ts';

export const NODE_AGENTS: readonly Handler[] = [];
