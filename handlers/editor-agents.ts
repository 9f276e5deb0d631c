import type { Handler } from '../src/kit/index.ts';
import { amp } from './amp/index.ts';
import { cursor } from './cursor/index.ts';

export const EDITOR_AGENTS: readonly Handler[] = [cursor, amp];
