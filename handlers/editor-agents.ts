import type { Handler } from '../src/kit/index.ts';

export const EDITOR_AGENTS: readonly Handler[] = [];
