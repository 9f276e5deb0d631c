import type { Handler } from '../src/kit/index.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { gemini } from './gemini/index.ts';
import { opencode } from './opencode/index.ts';

export const BUILT_IN_HANDLERS: readonly Handler[] = [claude, codex, gemini, opencode];
