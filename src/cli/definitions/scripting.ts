import type { Definition } from './definition.ts';

export const SCRIPTING_COMMANDS: readonly Definition[] = [];
