import { describe } from 'vitest';
import { useDesk } from './support/desk.ts';
import { OPENCODE } from './support/opencode.ts';
import { undoesATurn } from './support/undo.ts';

describe.for(['opencode-ai@1.19.5', '@opencode/cli@2.2.5'])('%s', (release) => {
  undoesATurn(useDesk({ ...OPENCODE, packages: [release] }));
});
