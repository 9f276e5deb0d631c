import { useDesk } from '../support/desk.ts';
import { OPENCODE } from '../support/opencode.ts';
import { opencodeDialogs, TOOLS_1 } from '../support/opencode-dialogs.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk({ ...OPENCODE, packages: ['opencode-ai@1.19.5'] });
const run = typing(desk);

opencodeDialogs(desk, run, TOOLS_1);
leavesShellAlone(desk, run);
