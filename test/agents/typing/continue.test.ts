import { CONTINUE } from '../support/continue.ts';
import { useDesk } from '../support/desk.ts';
import { writesAndRuns } from '../support/dialogs.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(CONTINUE);
const run = typing(desk);
writesAndRuns(desk, run, { write: 'Write', pathKey: 'filepath', shell: 'Bash' });
leavesShellAlone(desk, run);
