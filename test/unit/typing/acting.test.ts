import { afterEach, describe, expect, vi } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';
import { bashDialog, inputBox, RULE, Scripted } from './scripted.ts';

afterEach(() => vi.restoreAllMocks());

/** Makes every wait for an effect run out after a few looks. */
function hurry() {
  let time = performance.now();
  vi.spyOn(performance, 'now').mockImplementation(() => {
    time += 6000;
    return time;
  });
}

const tool = (agent, fields) =>
  agent.machine.addProcess({
    argv: ['vim'],
    parentPid: agent.process.pid,
    terminal: agent.process.terminal,
    ...fields,
  });

/** What keeps any key from reaching an agent. */
const OBSTACLES = [
  ['not_running', 'it has exited', (agent) => agent.exits()],
  ['no_terminal', 'it is outside tmux', (agent) => Object.assign(agent.shell, { parentPid: 1 })],
  ['no_terminal', 'it is headless', (agent) => agent.process.argv.push('-p')],
  ['no_terminal', 'it is in the terminal of an editor', (agent) => Object.assign(agent.process, { terminal: 7 })],
  ['no_terminal', 'it runs under another agent', (agent) => Object.assign(agent.shell, { argv: ['codex'] })],
  ['no_terminal', 'it shows its list of agents', (agent) => agent.becomes('waiting', { parkedJobId: 'a1' })],
  ['not_foreground', 'it is stopped', (agent) => Object.assign(agent.process, { state: 'T' })],
  ['not_foreground', 'it is in the background', (agent) => Object.assign(agent.process, { foreground: false })],
  ['not_foreground', 'its editor is open', (agent) => tool(agent, { traits: { readsTerminal: true } })],
  ['not_foreground', 'its pane is in copy mode', (agent) => Object.assign(agent, { obstacle: 'is in copy mode' })],
];

test.for(OBSTACLES)('nothing is typed, with %s, when %s', async ([code, , arrange], { machine }) => {
  const [asking, resting] = [new Scripted(machine).asks('make'), new Scripted(machine)];
  for (const agent of [asking, resting]) arrange(agent);
  expect(await asking.run('answer', 'yes')).toMatchObject({ exit: 1, list: 'skipped', code });
  expect(await resting.run('send', 'hello')).toMatchObject({ exit: 1, list: 'skipped', code });
  expect([asking.typed, resting.typed]).toEqual([[], []]);
});

describe('answer', () => {
  test('looks again at a dialog that it has caught half drawn', async ({ machine }) => {
    const agent = new Scripted(machine).asks('make');
    agent.beforeLook = (count) => Object.assign(agent, { screen: count % 2 === 1 ? RULE : null });
    expect(await agent.run('answer', 'yes')).toMatchObject({ exit: 0, question: { text: 'make' } });
    expect(agent.typed).toEqual(['1']);
  });

  test.for([
    ['yes', '1', 'Yes'],
    ['N', '3', 'No'],
    ['2', '2', "Yes, and don't ask again"],
  ])('%s presses %s, and says what it answered', async ([reply, key, label], { machine }) => {
    const [agent, other] = [new Scripted(machine).asks('make all'), new Scripted(machine).asks('make all')];
    tool(agent, { argv: ['mcp-server'] });
    expect(await agent.run('answer', reply, '--dry-run')).toMatchObject({ exit: 0, list: 'planned', option: { key } });
    expect(agent.typed).toEqual([]);
    const stdout = `Answered claude ${agent.id.slice(0, 8)}: ${label}\n  make all\n`;
    expect(await machine.agentps('answer', agent.pane.target, reply)).toMatchObject({ status: 0, stdout, stderr: '' });
    expect([agent.typed, other.typed]).toEqual([[key], []]);
  });

  test.for([
    ['not_blocked', 'yes', (agent) => agent.settles()],
    ['changed', 'yes', (agent) => Object.assign(agent, { screen: bashDialog('reboot') })],
    [
      'changed',
      'yes',
      (agent) => Object.assign(agent, { screen: `${bashDialog('make').replace('▯', '')}\n${inputBox()}` }),
    ],
    [
      'draft',
      'no',
      (agent) => Object.assign(agent, { screen: bashDialog('make').replace('▯❯ 1. Yes', '❯ 1. Yes, ▯') }),
    ],
    ['unsupported', 'yes', (agent) => Object.assign(agent, { screen: 'Something new' })],
    [
      'unsupported',
      'yes',
      (agent) => Object.assign(agent, { screen: bashDialog('make').replace('1. Yes', '1. Yes, all') }),
    ],
    ['unsupported', '4', () => {}],
    ['own_session', 'yes', (agent) => Object.assign(agent.machine.env, { CODEX_THREAD_ID: 'another' })],
    [
      'own_session',
      'no',
      ({ machine }) => {
        const { pid } = machine.addProcess({ argv: ['codex'], env: machine.env });
        machine.addProcess({ pid: process.pid, argv: ['agentps'], parentPid: pid });
      },
    ],
  ])('is refused with %s (%#)', async ([code, reply, arrange], { machine }) => {
    const agent = new Scripted(machine).asks('make');
    arrange(agent);
    expect(await agent.run('answer', reply)).toMatchObject({ exit: 1, list: 'skipped', code });
    expect(agent.typed).toEqual([]);
  });

  test('takes only the question that is expected, also among several with one text', async ({ machine }) => {
    const agent = new Scripted(machine).asks('make', 'make');
    const { id } = (await agent.row()).question;
    expect(await agent.run('answer', 'yes', '--expect', id)).toMatchObject({ exit: 0, list: 'done', question: { id } });
    expect(await agent.run('answer', 'yes', '--expect', id)).toMatchObject({ exit: 1, code: 'changed' });
    expect(agent.typed).toEqual(['1']);
  });

  test.for([
    ['the next question comes', (agent) => agent.settles()],
    ['the agent exits to its shell', (agent) => agent.exits()],
    ['the agent is suspended', (agent) => Object.assign(agent.process, { state: 'T', foreground: false })],
    ['the pane goes into copy mode', (agent) => Object.assign(agent, { obstacle: 'is in copy mode' })],
  ])('types nothing if %s before any of its looks', async ([, change], { machine }) => {
    for (let at = 2; ; at++) {
      const agent = new Scripted(machine).asks('make', 'reboot');
      let isLate = false;
      agent.beforeLook = (looks) => {
        isLate ||= looks === at && agent.typed.length > 0;
        if (looks === at && !isLate) change(agent);
      };
      const { exit } = await agent.run('answer', 'yes');
      expect({ at, exit, typed: agent.typed }).toEqual({ at, exit: isLate ? 0 : 1, typed: isLate ? ['1'] : [] });
      // The first look, the one under the lock, and the last before the key.
      if (isLate) return expect(at).toBe(4);
    }
  });

  test('that has no effect is not confirmed, and is not typed again for the same question', async ({ machine }) => {
    const agent = Object.assign(new Scripted(machine).asks('make'), { isDeaf: true });
    const { id } = (await agent.row()).question;
    hurry();
    expect(await agent.run('answer', 'yes')).toMatchObject({ exit: 1, list: 'failed', code: 'not_confirmed' });
    expect(await agent.run('answer', 'yes', '--expect', id)).toMatchObject({ code: 'changed' });
    expect(agent.typed).toEqual(['1']);
  });

  test('moves the selection to an option that has no digit, and only then presses Enter', async ({ machine }) => {
    const agent = Object.assign(new Scripted(machine), { isDeaf: true });
    agent.becomes('waiting');
    const trust = (no, yes) =>
      `${RULE}\n Trust this folder?\n ${no} No, exit\n ${yes} Yes, I trust this folder\n\n esc to cancel`;
    agent.beforeLook = () => {
      agent.screen = [trust('▯❯', ' '), trust(' ', '▯❯'), inputBox()][agent.typed.length];
    };
    expect(await agent.run('answer', 'yes')).toMatchObject({ code: 'unsupported' });
    expect(await agent.run('answer', '2')).toMatchObject({ exit: 0, option: { means: 'always' } });
    expect(agent.typed).toEqual(['Down', 'Enter']);
  });
});

describe('send', () => {
  test('pastes the text, presses Enter, and with --wait prints the reply', async ({ machine }) => {
    const agent = new Scripted(machine);
    expect(await agent.run('send', 'hello', '--dry-run')).toMatchObject({ exit: 0, list: 'planned' });
    const input = '\uFEFFsay "hi"\r\n\tEnter C-c;\r\n';
    expect(await machine.agentps('send', agent.id, '-', '--wait', { input })).toMatchObject({
      status: 0,
      stdout: 'It is done.\n',
    });
    expect(await agent.row()).toMatchObject({ unseen: false });
    expect(await agent.run('send', 'read', '@notes', '--wait')).toMatchObject({ list: 'done', reply: 'It is done.' });
    expect(agent.typed).toEqual([{ text: 'say "hi"\n\tEnter C-c;' }, 'Enter', { text: 'read @notes ' }, 'Enter']);
  });

  test.for([
    ['blocks', (agent) => agent.asks('make'), { status: 'blocked', question: { text: 'make' } }],
    ['fails', (agent) => agent.replies('API Error', { isApiErrorMessage: true }), { last_turn: 'failed' }],
    ['runs past --timeout', (agent) => agent.becomes('busy'), { status: 'working', reply: null }],
  ])('--wait exits 1 when the turn %s', async ([, turn, entry], { machine }) => {
    const agent = new Scripted(machine);
    agent.onPrompt = () => turn(agent);
    expect(await agent.run('send', 'go', '--wait', '--timeout', '0')).toMatchObject({
      exit: 1,
      list: 'done',
      ...entry,
    });
  });

  test.for([
    ['blocked', (agent) => agent.asks('make')],
    ['blocked', (agent) => Object.assign(agent, { screen: bashDialog('make') })],
    ['blocked', (agent) => Object.assign(agent, { screen: 'Loading' }).becomes('new')],
    ['draft', (agent) => Object.assign(agent, { draft: 'half a' })],
    ['draft', (agent) => Object.assign(agent, { screen: inputBox('').replace('▯', '▯half a') })],
    ['unsupported', (agent) => Object.assign(agent, { screen: inputBox().replace('❯', '!') })],
    ['own_session', (agent) => Object.assign(agent.machine.env, { CLAUDE_CODE_SESSION_ID: agent.id })],
  ])('is refused with %s (%#)', async ([code, arrange], { machine }) => {
    const agent = new Scripted(machine);
    arrange(agent);
    hurry();
    expect(await agent.run('send', 'hello', '--interrupt')).toMatchObject({ exit: 1, list: 'skipped', code });
    expect(agent.typed).toEqual([]);
  });

  test.for([
    [['/clear'], 'add --raw'],
    [[' !rm x'], 'add --raw'],
    [['a\x1b[201~\nrm x', '--raw'], 'control character 0x1b'],
    [['a\rb'], 'control character 0x0d'],
    [['-', { input: 'é'.repeat(51_201) }], 'over 100 KiB'],
    [['-', { input: Buffer.from('h\0i\0\xff', 'latin1') }], 'not UTF-8'],
    [['-', { input: '\n' }], 'empty'],
    [[], 'give a session and a prompt'],
    [['hi', '--timeout', '5'], 'goes with --wait'],
  ])('%j is a mistake', async ([args, message], { machine }) => {
    const agent = new Scripted(machine);
    expect(await agent.run('send', ...args)).toMatchObject({ exit: 2, stderr: expect.stringContaining(message) });
    expect(agent.typed).toEqual([]);
  });

  test.for([
    ['a question comes up', (agent) => agent.asks('reboot')],
    ['the agent exits to its shell', (agent) => agent.exits()],
  ])('presses no Enter if %s after the paste', async ([, change], { machine }) => {
    const agent = new Scripted(machine);
    let looksSincePaste = 0;
    agent.beforeLook = () => agent.typed.length > 0 && ++looksSincePaste === 2 && change(agent);
    expect(await agent.run('send', 'hello')).toMatchObject({ exit: 1, list: 'failed', code: 'not_confirmed' });
    expect(agent.typed).toEqual([{ text: 'hello' }]);
  });

  test('that reaches neither the store nor a queue is not confirmed', async ({ machine }) => {
    const agent = new Scripted(machine);
    agent.records = () => {};
    hurry();
    expect(await agent.run('send', 'hello')).toMatchObject({ exit: 1, code: 'not_confirmed' });
    expect(agent.typed).toEqual([{ text: 'hello' }, 'Enter']);
  });

  test('--interrupt stops only a running turn, and clears the prompt that the agent puts back', async ({ machine }) => {
    const agent = new Scripted(machine);
    expect(await agent.run('send', '--interrupt')).toMatchObject({ exit: 0, interrupted: false });
    agent.becomes('busy');
    agent.onEscape = () => Object.assign(agent, { draft: 'the old prompt' }).becomes('idle');
    expect(await agent.run('send', '--interrupt', 'another way')).toMatchObject({ exit: 0, interrupted: true });
    expect(agent.typed).toEqual(['Escape', 'C-c', { text: 'another way' }, 'Enter']);
  });
});

test('an agent whose screen is not known is unsupported, and a path or an unknown id names no session', async ({
  machine,
}) => {
  const agent = new Scripted(machine, { argv: ['amp'] });
  const { pid } = agent.process;
  machine.write(`.claude/sessions/${pid}.json`, '{}');
  await startClaude(machine, claudeSession(machine));
  for (const [command, word] of [
    ['answer', 'yes'],
    ['send', 'hello'],
  ]) {
    expect(await machine.json(command, `pid:${pid}`, word)).toMatchObject({ skipped: [{ code: 'unsupported' }] });
    expect(await machine.json(command, 'ffff0000', word)).toMatchObject({ failed: [{ code: 'not_found' }] });
    expect(await machine.agentps(command, '.', word)).toMatchObject({ status: 2 });
  }
  expect(await machine.agentps('answer')).toMatchObject({ status: 2 });
  expect(await machine.agentps('answer', agent.id, 'always')).toMatchObject({ status: 2 });
});
