import { useDesk } from '../support/desk.ts';
import { OMP } from '../support/omp.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(OMP);

leavesShellAlone(desk, typing(desk));
