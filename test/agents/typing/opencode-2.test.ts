import { useDesk } from '../support/desk.ts';
import { OPENCODE } from '../support/opencode.ts';
import { opencodeDialogs, TOOLS_2 } from '../support/opencode-dialogs.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk({ ...OPENCODE, packages: ['@opencode/cli@2.2.5'] });
const run = typing(desk);

opencodeDialogs(desk, run, TOOLS_2);
leavesShellAlone(desk, run);
