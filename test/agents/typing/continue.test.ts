import { expect, test } from 'vitest';
import { CONTINUE } from '../support/continue.ts';
import { useDesk } from '../support/desk.ts';
import { dialogs, LONG_COMMAND, LONG_TEXT } from '../support/dialogs.ts';
import { leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(CONTINUE);
const run = typing(desk);
const { calling, answers } = dialogs(desk, run);

test('a write and commands of several lines each say what they are about', async () => {
  const path = `${desk.project}/notes.txt`;
  const short = 'touch one\n\n  touch two';
  for (const [tool, input, text] of [
    ['Write', { filepath: path, content: 'Notes' }, path],
    ['Bash', { command: short, description: 'Two files' }, short],
    ['Bash', { command: LONG_COMMAND, description: 'Many files' }, LONG_COMMAND],
    ['Write', { filepath: `${path}.long`, content: LONG_TEXT }, `${path}.long`],
  ]) {
    await calling(tool, input);
    await answers('yes', { kind: 'permission', text });
    await run.agent.rests({ last_turn: 'done' });
  }
  for (const name of ['notes.txt', 'two', 'many-69', 'notes.txt.long']) expect(run.agent.made(name)).toBe(true);
});

leavesShellAlone(desk, run);
