import { CONTINUE } from '../support/continue.ts';
import { useDesk } from '../support/desk.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(CONTINUE);

leavesShellAlone(desk, typing(desk));
