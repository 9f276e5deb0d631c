import { useDesk } from '../support/desk.ts';
import { LETTA } from '../support/letta.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(LETTA);

leavesShellAlone(desk, typing(desk));
