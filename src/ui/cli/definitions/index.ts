// Every command and option, declared once. A command's code is loaded only when it runs.
import type { Definition } from './definition.ts';
import { HISTORY_COMMANDS } from './history.ts';
import { HOUSEKEEPING_COMMANDS } from './housekeeping.ts';
import { SCRIPTING_COMMANDS } from './scripting.ts';
import { SERVING_COMMANDS } from './serving.ts';
import { SESSION_COMMANDS } from './sessions.ts';

export * from './definition.ts';
export { LIST, TOP } from './sessions.ts';

export const COMMANDS: readonly Definition[] = [
  ...SESSION_COMMANDS,
  ...HISTORY_COMMANDS,
  ...HOUSEKEEPING_COMMANDS,
  ...SCRIPTING_COMMANDS,
  ...SERVING_COMMANDS,
];
