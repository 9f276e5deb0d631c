import type { Definition } from './definition.ts';

export const SERVING_COMMANDS: readonly Definition[] = [];
