import { useDesk } from '../support/desk.ts';
import { writesAndRuns } from '../support/dialogs.ts';
import { LETTA } from '../support/letta.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(LETTA);
const run = typing(desk);
writesAndRuns(desk, run, { write: 'Write', pathKey: 'file_path', shell: 'Bash' });
leavesShellAlone(desk, run);
