import type { Handler } from '../src/kit/index.ts';
import { kimi } from './kimi/index.ts';
import { pi } from './pi/index.ts';
import { qwen } from './qwen/index.ts';

export const NODE_AGENTS: readonly Handler[] = [pi, kimi, qwen];
