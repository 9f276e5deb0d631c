import type { Handler } from '../src/kit/index.ts';
import { grok } from './grok/index.ts';
import { jcode } from './jcode/index.ts';

export const NATIVE_AGENTS: readonly Handler[] = [grok, jcode];
