import { useDesk } from '../support/desk.ts';
import { KILO } from '../support/kilo.ts';
import { opencodeDialogs, TOOLS_1 } from '../support/opencode-dialogs.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(KILO);
const run = typing(desk);

opencodeDialogs(desk, run, TOOLS_1);
leavesShellAlone(desk, run);
