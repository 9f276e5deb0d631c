import type { Handler } from '../src/kit/index.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { DATABASE_AGENTS } from './database-agents.ts';
import { EDITOR_AGENTS } from './editor-agents.ts';
import { gemini } from './gemini/index.ts';
import { NATIVE_AGENTS } from './native-agents.ts';
import { NODE_AGENTS } from './node-agents.ts';
import { opencode } from './opencode/index.ts';

export const BUILT_IN_HANDLERS: readonly Handler[] = [
  claude,
  codex,
  gemini,
  opencode,
  ...NODE_AGENTS,
  ...DATABASE_AGENTS,
  ...EDITOR_AGENTS,
  ...NATIVE_AGENTS,
];
