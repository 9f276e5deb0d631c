import { useDesk } from './support/desk.ts';
import { OPENCODE } from './support/opencode.ts';
import { everydayUse } from './support/scenarios.ts';

everydayUse(useDesk({ ...OPENCODE, packages: ['opencode-ai@1.19.5'], deletes: (id) => ['session', 'delete', id] }));
