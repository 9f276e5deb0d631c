import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { startAgent } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, geminiSession, HOUR, opencodeSession } from '../../support/stores.ts';

const CONFIG = '.config/agentps/config.toml';
const extra = (name, handler, dir) => `[[extra]]\nname = "${name}"\nhandler = "${handler}"\ndir = "${dir}"\n`;

test('[ui] sets the order and the date format, and --sort overrides it', async ({ machine }) => {
  const at = Date.parse('2026-03-04T12:00Z');
  claudeSession(machine, { cwd: 'a', at });
  claudeSession(machine, { cwd: 'b', at: at + HOUR });
  machine.write(CONFIG, '[ui]\nsort = "path"\ndate = "%d %b %Hh"\ndelay = 0.5\n[trash]\ndays = 7');
  const dates = (...args) =>
    machine.agentps('--columns', 'last_used', '--no-headers', ...args, { env: { TZ: 'Asia/Tokyo' } });
  expect(await dates()).toMatchObject({ stdout: '04 Mar 21h\n04 Mar 22h\n', stderr: '' });
  expect(await dates('--sort', 'date')).toMatchObject({ stdout: '04 Mar 22h\n04 Mar 21h\n' });
});

test('[[extra]] adds instances, with a dir under ~ or beside the file', async ({ machine }) => {
  claudeSession(machine);
  claudeSession(machine, { store: '.claude-work' });
  codexSession(machine, { store: 'xdg/agentps/old' });
  machine.write('xdg/agentps/config.toml', extra('work', 'claude', '~/.claude-work') + extra('old', 'codex', 'old'));
  const rows = await machine.json('list', { env: { XDG_CONFIG_HOME: machine.path('xdg') } });
  expect(rows.map(({ agent, handler }) => `${agent} ${handler}`).sort()).toEqual([
    'claude claude',
    'old codex',
    'work claude',
  ]);
});

test.for(['bu\u0308ro', 'काम'])('the name %s, which has combining marks, is one word', async (name, { machine }) => {
  claudeSession(machine, { store: 'work' });
  machine.write(CONFIG, extra(name, 'claude', '~/work'));
  expect(await machine.json('list', '--agent', name)).toMatchObject([{ agent: name }]);
});

test('an [[extra]] on the default directory renames it, and lists nothing twice', async ({ machine }) => {
  claudeSession(machine);
  machine.write(CONFIG, extra('mine', 'claude', '~/.claude/'));
  expect(await machine.json('list', '--agent', 'claude')).toMatchObject([{ agent: 'mine' }]);
});

test('[agents] turns one off, with its processes, and asking for it says so', async ({ machine }) => {
  const { id } = claudeSession(machine);
  geminiSession(machine);
  await startAgent(machine, 'gemini');
  machine.write(CONFIG, '[agents]\ngemini = false\nclaude = true');
  expect(await machine.ids()).toEqual([id]);
  expect(await machine.agentps('list', '--agent', 'gemini')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('turned off'),
  });
});

test("the agents' own variables move their stores, unless they are empty", async ({ machine }) => {
  const usual = claudeSession(machine);
  const moved = [
    claudeSession(machine, { store: 'a' }),
    codexSession(machine, { store: 'b' }),
    geminiSession(machine, { store: 'c/.gemini' }),
    opencodeSession(machine, { store: 'd/opencode' }),
  ];
  const at = (path) => machine.path(path);
  const env = { CLAUDE_CONFIG_DIR: at('a'), CODEX_HOME: at('b'), GEMINI_CLI_HOME: at('c'), XDG_DATA_HOME: at('d') };
  expect((await machine.ids({ env })).sort()).toEqual(moved.map(({ id }) => id).sort());
  expect(await machine.ids({ env: { CLAUDE_CONFIG_DIR: '', OPENCODE_DB: moved[3].path } })).toEqual([
    moved[3].id,
    usual.id,
  ]);
});

test('a mistake gets its file, its line or key, and exit 2', async ({ machine }) => {
  const mistakes = [
    ['[ui]\n\nsort = path', 'line 3'],
    ['[ui]\nsort = "size"', 'ui.sort must be "date" or "path"'],
    ['[ui]\ndelay = "2s"', 'ui.delay must be a number'],
    ['[trash]\ndays = 0', 'trash.days must be a number, 1 or more'],
    ['[agents]\nclaude = "no"', 'agents.claude must be true or false'],
    ['[extra]\nname = "work"', 'extra must be a list of tables, each written [[extra]]'],
    ['[[extra]]\nname = "work"\nhandler = "claude"', 'extra[1].dir is missing'],
    [extra('work', 'clod', '~/w'), 'extra[1].handler "clod" is not one of claude'],
    [extra('codex', 'claude', '~/w'), 'extra[1].name "codex" is taken'],
    [extra('my work', 'claude', '~/w'), 'extra[1].name must be one word'],
    [extra('work', 'claude', '$HOME/w'), 'extra[1].dir cannot begin with a variable'],
    [`${extra('work', 'claude', '~/w')}[extra.env]\nPORT = 80`, 'extra[1].env.PORT must be text'],
    ['ui = 3', 'ui must be a table, written [ui]'],
    ['extra = ["work"]', 'extra must be a list of tables'],
    [`${extra('work', 'claude', '~/w')}env = "A=1"`, 'extra[1].env must be a table, written [extra.env]'],
    [extra('', 'claude', '~/w'), 'extra[1].name is missing or empty'],
    ['[trash]\ndays = nan', 'trash.days must be a number, 1 or more'],
    ['[prices.gpt-5.5]\ninput = 1\noutput = 2', 'prices.gpt-5.input is missing: if the model has a dot'],
    ['[[host]]\nname = "a"\nport = 22\n[[host]]\nname = "a"', 'host[2].name must be one word that no other host has'],
    ['[[host]]\nname = "a"\nport = 22\nssh = "-p 22 a"', 'host[1].ssh must be a destination alone'],
    [Buffer.from('\uFEFF[ui]', 'utf16le'), 'not UTF-8'],
  ];
  for (const [content, complaint] of mistakes) {
    const path = machine.write(CONFIG, content);
    expect(await machine.agentps()).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(`${path}: ${complaint}`),
    });
  }
  expect(await machine.agentps('--config', 'absent.toml')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('absent.toml: no such'),
  });
});

test('an unknown key gets a warning and nothing worse, in a file saved on Windows too', async ({ machine }) => {
  const { id } = claudeSession(machine);
  const path = machine.write(CONFIG, '\uFEFF[ui]\r\nsrot = "path"\r\n[agents]\r\nclod = false\r\n');
  expect(await machine.agentps('-q')).toMatchObject({
    status: 0,
    stdout: `${id}\n`,
    stderr: `agentps: ${path}: unknown key ui.srot\nagentps: ${path}: unknown key agents.clod\n`,
  });
});
