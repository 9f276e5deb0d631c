import { expect } from 'vitest';
import { terminal } from '../../../handlers/pi/terminal.ts';
import { session } from '../../support/agents/pi.ts';
import { test } from '../../support/fake-machine.ts';
import { screenFrom } from '../../support/screens.ts';
import { EMPTY, lastTurnOf, seenOn } from '../../support/sights.ts';
import { startAgent } from '../../support/stand-ins.ts';

const RULE = '─'.repeat(30);
const between = (text, top = RULE) => `${top}\n${text}\n${RULE}\n~/shop\nlarge`;
const CONFIRM = between('\n Allow?\n make\n\n → Yes\n   No\n\n ↑↓ navigate  escape/ctrl+c cancel\n');

test.for([
  ['an empty box', between('▯'), EMPTY],
  ['one with padding', between('  ▯'), EMPTY],
  ['a turn', between('▯', `── ⠼ Working ${RULE}`), { draft: null, isWorking: true }],
  ['an indented draft', between('      half\n▯'), { draft: 'half' }],
  ['a shell command', between('!▯'), { draft: '!' }],
  ['a menu', between('\n> ▯\n\n→ large\n\n  Escape/Ctrl+C to cancel'), null],
  ["an extension's editor", between(`\n Your note\n\n${RULE}\n▯\n${RULE}\n\n enter submit\n`), null],
  ["an extension's question", CONFIRM, { kind: 'other', text: 'Allow?\nmake', means: [null, 'no'], selected: 0 }],
  ['a quoted one', `${CONFIRM}\n${between('')}`, null],
])('%s', ([, screen, seen]) => {
  expect({ seen: seenOn(terminal, screen) }).toMatchObject({ seen });
});

test.for([
  ['done', 'stop'],
  ['failed', 'error'],
  ['interrupted', 'aborted'],
  [null, 'toolUse'],
])('the last turn is %s when the reply stopped for %s', async ([end, stopReason], { machine }) => {
  const records = ({ user, entry }) => [
    user('More'),
    entry('message', { message: { role: 'assistant', content: [], stopReason } }),
    entry('message', { message: { role: 'bashExecution' } }),
  ];
  expect(await lastTurnOf(machine, session(machine, { records }))).toBe(end);
});

test('each pi that agentps resumed has its session at once, and is sent nothing once it shows another', async ({
  machine,
}) => {
  const at = Date.now() - 60_000;
  const [first, second] = ['Feed the walrus', 'Paint the fence'].map((prompt) =>
    session(machine, { prompt, reply: `${prompt}: done`, at }),
  );
  const tmux = machine.addProcess({ argv: ['tmux'], name: 'tmux: server', panes: [] });
  const agents = [];
  for (const { id, cwd } of [first, second]) {
    const fields = { title: 'pi', cwd, parentPid: tmux.pid, terminal: agents.length, env: { AGENTPS_RESUMED: id } };
    const { pid } = await startAgent(machine, 'pi', fields);
    const view = () => ({ screen: screenFrom(`Feed the **walrus**\n${between('▯')}`), obstacle: null });
    tmux.panes.push({ target: `work:${pid}.0`, id: `%${pid}`, title: '', pid, view });
    agents.push({ pid, session: id, status: 'idle' });
  }
  expect(await machine.json('list', '--live')).toEqual(
    expect.arrayContaining(agents.map((one) => expect.objectContaining(one))),
  );
  const sending = ({ id }) => machine.json('send', id, 'hello', '--dry-run');
  expect(await sending(first)).toMatchObject({ planned: [{ session: first.id }] });
  expect(await sending(second)).toMatchObject({ skipped: [{ code: 'no_terminal' }] });

  session(machine, { prompt: 'Begun in either', at: Date.now() + 60_000 });
  expect(await machine.ids('--live')).toEqual([null, null]);
});
