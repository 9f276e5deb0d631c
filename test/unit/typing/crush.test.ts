import { expect } from 'vitest';
import { crush } from '../../../handlers/crush/index.ts';
import { session } from '../../support/agents/crush.ts';
import { test } from '../../support/fake-machine.ts';
import { EMPTY, lastTurnOf, seenOn } from '../../support/sights.ts';
import { insert, withSqlite } from '../../support/stores.ts';

const box = (first, foot = 'tab focus chat') => `\n\n${first}\n :::\n :::\n\n ${foot}`;
function request(body, foot = '←/→ choose • esc exit') {
  const lines = [' Permission Required', '', ...body, '', '  Allow    Allow for Session    Deny', '', foot];
  const drawn = [`╭${'─'.repeat(41)}╮`, ...lines.map((line) => `│ ${line.padEnd(40)}│`), `╰${'─'.repeat(41)}╯`];
  return `${drawn.map((line) => ` │ under ${line} it`).join('\n')}${box('   > Working...')}`;
}
const COMMAND = ['Tool bash', 'Path ~/shop', 'Desc Builds it', '', '', '  make', '  ls'];

test.for([
  ['an empty box', box('   > ▮Ready!'), EMPTY],
  ['yolo mode', box('  !  ▮Yolo mode!', 'esc cancel'), { draft: null, isWorking: true }],
  ['a turn behind a notice', box('   > ▮Thinking...', 'ERROR  no'), { draft: null, isWorking: true }],
  ['a draft that has scrolled', box(' ::: half▮'), { draft: 'half' }],
  ['an attachment', box('  ≡  paste_1.txt\n   > ▮Ready!'), { draft: expect.stringContaining('paste_1.txt') }],
  ['the conversation with the keyboard', box(' ::: ▯Ready!'), null],
  ['the palette', `\n\n     │ > ▮Type to filter${box('   > Ready!')}`, null],
  ['a command', request(COMMAND), { kind: 'permission', text: 'make\nls', means: ['yes', 'always', 'no'] }],
  ['one that goes on', request(COMMAND, '←/→ choose • shift+←↓↑→ scroll'), { text: 'make\nls…' }],
  ['an edit', request(['Tool edit', 'Path ~/shop', 'File ~/shop/a.txt', '', '1 + a']), { text: '~/shop/a.txt' }],
])('%s', ([, screen, seen]) => {
  expect({ seen: seenOn(crush.terminal, screen) }).toMatchObject({ seen });
});

function sessionWith(machine, ...messages) {
  const made = session(machine);
  withSqlite(made.path, (database) => {
    for (const [role, type, data] of messages)
      insert(database, 'messages', { id: role, session_id: made.id, role, parts: JSON.stringify([{ type, data }]) });
  });
  return made;
}

test.for([
  ['done', 'end_turn'],
  ['failed', 'error'],
  ['interrupted', 'canceled'],
  ['interrupted', 'permission_denied'],
  [null, 'tool_use'],
])('the last turn is %s when the reply finished for %s', async ([end, reason], { machine }) => {
  const made = sessionWith(machine, ['assistant', 'finish', { reason }], ['tool', 'finish', { reason: 'stop' }]);
  expect(await lastTurnOf(machine, made)).toBe(end);
});

test('a long paste is the prompt', async ({ machine }) => {
  sessionWith(machine, ['user', 'binary', { Path: 'paste_1.txt', Data: btoa('Many lines') }]);
  expect(await machine.json('list')).toMatchObject([{ title: 'Many lines', last_turn: null }]);
});
