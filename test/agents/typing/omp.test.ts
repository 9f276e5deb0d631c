import { useDesk } from '../support/desk.ts';
import { writesAndRuns } from '../support/dialogs.ts';
import { OMP } from '../support/omp.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(OMP);
const run = typing(desk);
writesAndRuns(desk, run, { write: 'write', pathKey: 'path', shell: 'bash' });
leavesShellAlone(desk, run);
