import type { Handler } from '../src/kit/index.ts';

export const NATIVE_AGENTS: readonly Handler[] = [];
