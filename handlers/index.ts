// Lists the built-in handlers.
import type { Handler } from '../src/kit/index.ts';
import { amp } from './amp.ts';
import { claude } from './claude/index.ts';
import { cline } from './cline/index.ts';
import { codex } from './codex/index.ts';
import { continueCli } from './continue/index.ts';
import { copilot } from './copilot/index.ts';
import { crush } from './crush/index.ts';
import { cursor } from './cursor/index.ts';
import { droid } from './droid.ts';
import { gemini } from './gemini/index.ts';
import { goose } from './goose/index.ts';
import { grok } from './grok/index.ts';
import { jcode } from './jcode.ts';
import { kilo } from './kilo.ts';
import { kimi } from './kimi/index.ts';
import { letta } from './letta/index.ts';
import { omp } from './omp/index.ts';
import { opencode } from './opencode/index.ts';
import { pi } from './pi/index.ts';
import { qwen } from './qwen/index.ts';

export const BUILT_IN_HANDLERS: readonly Handler[] = [
  claude,
  codex,
  gemini,
  opencode,
  pi,
  kimi,
  kilo,
  crush,
  qwen,
  copilot,
  cline,
  goose,
  droid,
  cursor,
  amp,
  grok,
  jcode,
  omp,
  continueCli,
  letta,
];
