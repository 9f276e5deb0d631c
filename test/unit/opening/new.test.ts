import { rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { FIXTURES } from '../../support/agents/index.ts';
import { test as base } from '../../support/fake-machine.ts';
import { installRecorder, registerClaude, startClaude } from '../../support/stand-ins.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  codexSession,
  geminiSession,
  jsonLines,
  opencodeSession,
} from '../../support/stores.ts';
import { FakeTmux } from './fake-tmux.ts';

const test = base.extend({ tmux: ({ machine }, use) => use(new FakeTmux(machine)) });
const argvOf = async (machine, ...args) => (await machine.json(...args)).argv;
const rowOf = async (machine, { id }) => (await machine.json('list', id))[0];
const refusal = (status, text) => ({ status, stdout: '', stderr: expect.stringContaining(text) });

describe('new', () => {
  test.for([
    ['claude', '- do it', ['-x', '--', '- do it']],
    ['claude', 'update', ['-x', '--', 'update ']],
    ['codex', 'login', ['-x', '--', 'login']],
    ['gemini', '--yolo now', ['-x', '--prompt-interactive=--yolo now']],
    ['qwen', 'mcp', ['-x', '--prompt-interactive=mcp']],
    ['copilot', '- do it', ['-x', '--interactive=- do it']],
    ['opencode', '- do it', ['-x', '--prompt=- do it']],
    ['pi', '@me first', ['-x', '--', ' @me first']],
    ['cursor', 'logout', ['-x', ' logout']],
    ['grok', '--yolo now', ['-x', ' --yolo now']],
  ])(
    '%s takes "%s" for a prompt, and gets no option that was not typed',
    async ([agent, prompt, args], { machine }) => {
      expect((await argvOf(machine, 'new', agent, prompt, '--', '-x')).slice(1)).toEqual(args);
      expect(await argvOf(machine, 'new', agent)).toHaveLength(1);
    },
  );

  test("it runs here, on its instance's store, without the variables of the session around it", async ({ machine }) => {
    machine.write('.config/agentps/config.toml', '[[extra]]\nname = "work"\nhandler = "kimi"\ndir = "~/work"');
    const calls = installRecorder(machine, 'kimi', () => ({ status: 7 }));
    const env = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'a', CODEX_THREAD_ID: 'b', OPENCODE_PID: '9', KEPT: 'yes' };
    const cwd = machine.mkdir('src/app');
    expect(await machine.agentps('new', 'work', '--in', 'src/app', '--', '--json', '', { env })).toMatchObject({
      status: 7,
    });
    expect(calls()).toMatchObject([{ args: ['--json', ''], cwd, env: { KIMI_CODE_HOME: machine.path('work') } }]);
    expect(Object.keys(env).filter((name) => name in calls()[0].env)).toEqual(['KEPT']);
  });

  test.for([
    [[], 2, 'name an agent'],
    [['clod'], 2, 'there is no agent "clod"'],
    [['claude', 'two', 'words'], 2, 'in quotes'],
    [['claude', ' '], 2, 'prompt is empty'],
    [['claude', '--windw'], 2, 'did you mean --window'],
    [['claude', '--print', '--window'], 2, 'give one of them'],
    [['claude', '--print', '--name', 'x'], 2, '--name needs'],
    [['claude', '--worktree', 'x'], 2, 'not in a git repository'],
    [['claude', '--in', 'nowhere'], 1, 'not a directory'],
    [['claude', '--window'], 1, 'needs tmux'],
    [['claude'], 1, 'not on PATH'],
    [['kimi', 'hello'], 1, 'takes no first prompt'],
  ])('%j is refused', async ([args, status, text], { machine }) => {
    expect(await machine.agentps('new', ...args)).toMatchObject(refusal(status, text));
  });
});

describe('--name', () => {
  /** With `--continue` among its arguments, Claude cannot be given an id. */
  async function startUnknown(machine, tmux, session) {
    tmux.onOpen = (opened) => {
      opened.agent = tmux.claudeIn(opened, session());
    };
    return machine.json('new', 'claude', '--window', '--name', 'Mine', '--', '--continue', {
      cwd: machine.mkdir('src/app'),
    });
  }
  const named = async (machine) =>
    (await machine.json('list')).flatMap(({ title, session }) => (title === 'Mine' ? session : []));

  test('goes with the id that the agent was given', async ({ machine, tmux }) => {
    tmux.onOpen = (opened) => tmux.claudeIn(opened, claudeSession(machine, { id: opened.argv[2] }));
    const rows = await machine.json('new', 'claude', '--window', '--name', 'Mine');
    expect(tmux.opened).toMatchObject([
      { session: 'agentps', window: 'Mine', argv: ['/fake/claude', '--session-id', rows[0].session] },
    ]);
    expect(rows).toMatchObject([{ title: 'Mine', pane: 'agentps:0.0' }]);
  });

  test("goes to the window's new session, and not to a neighbour's or one that it starts", async ({
    machine,
    tmux,
  }) => {
    const own = { id: crypto.randomUUID(), cwd: machine.path('src/app') };
    const old = claudeSession(machine);
    await startUnknown(machine, tmux, () => old);
    const [{ agent }] = tmux.opened;
    await startClaude(machine, claudeSession(machine, { at: Date.now() }), tmux.pane());
    await startClaude(machine, claudeSession(machine, { at: Date.now() }), { parentPid: agent.pid, terminal: 1 });
    expect(await named(machine)).toEqual([]);

    await registerClaude(machine, agent.pid, claudeSession(machine, { id: own.id, at: Date.now() }));
    expect(await named(machine)).toEqual([own.id]);
    await registerClaude(machine, agent.pid, claudeSession(machine, { at: Date.now() }));
    expect(await named(machine)).toEqual([own.id]);
  });

  test('goes to neither of two sessions that the agent may have begun with', async ({ machine, tmux }) => {
    const rows = await startUnknown(
      machine,
      tmux,
      () => [0, 1].map(() => claudeSession(machine, { at: Date.now() }))[1],
    );
    expect(rows).toMatchObject([{ live: true, title: 'Fix the build' }]);
    expect(await named(machine)).toEqual([]);
  });
});

describe('--fork', () => {
  test('repeats what narrows the original, which may be running', async ({ machine }) => {
    const session = claudeSession(machine, { mode: 'plan' });
    await startClaude(machine, session, { args: ['--dangerously-skip-permissions', '--restricted', '--tools=Read'] });
    const calls = installRecorder(machine, 'claude');
    await machine.agentps('resume', session.id, '--fork', '--name', 'Other way');
    const id = calls()[0].args[6];
    expect(calls()[0].args.join(' ')).toBe(
      `--resume ${session.id} --permission-mode plan --fork-session --session-id ${id} --restricted --tools=Read`,
    );
    claudeSession(machine, { id });
    expect(await rowOf(machine, { id })).toMatchObject({ parent: session.id, title: 'Other way' });
    expect((await machine.agentps('show', id)).stdout).toMatch(new RegExp(`Parent +${session.id}`));
    expect(await argvOf(machine, 'resume', session.id, '--fork')).not.toContain('--session-id');
  });

  test.for([
    ['codex', { context: { sandbox_policy: { type: 'read-only' } } }, 'fork ID -a on-request -s read-only'],
    ['gemini', {}, '--session-file PATH -m gemini-2.5-pro'],
    ['opencode', { row: { agent: 'plan' } }, '-s ID --agent plan --fork'],
    ['pi', {}, '--fork PATH'],
    ['grok', {}, '--resume ID --fork-session'],
    ['kimi', {}, 'resume kimi:ID --fork'],
  ])('of %s', async ([agent, options, line], { machine }) => {
    const { id, path } = FIXTURES[agent](machine, options);
    expect((await argvOf(machine, 'resume', id, '--fork')).slice(1).join(' ')).toBe(
      line.replace('ID', id).replace('PATH', path),
    );
  });

  test("that the agent's own command makes is then resumed", async ({ machine }) => {
    const { id } = FIXTURES.kimi(machine);
    const fork = () => ({ stdout: `Forked to ${FIXTURES.kimi(machine, { id: 'session_copy' }).id} ("Fork")` });
    const calls = installRecorder(machine, 'kimi', ({ args }) => (args[0] === 'fork' ? fork() : {}));
    expect(await machine.agentps('resume', id, '--fork')).toMatchObject({ status: 0 });
    expect(calls().map(({ args }) => args.join(' '))).toEqual([`fork ${id} --yes`, '--session session_copy']);
    expect(await rowOf(machine, { id: 'session_copy' })).toMatchObject({ parent: id });

    installRecorder(machine, 'kimi', () => ({ status: 1, stderr: 'disk full' }));
    expect(await machine.agentps('resume', id, '--fork')).toMatchObject(refusal(1, 'disk full'));
  });

  test('is refused where the agent has none', async ({ machine }) => {
    expect(await machine.agentps('resume', FIXTURES.copilot(machine).id, '--fork')).toMatchObject(
      refusal(1, 'cannot fork'),
    );
  });
});

describe('parent', () => {
  const ORIGIN = '11111111-1111-4111-8111-111111111111';

  test.for([0, 1, 2, 40])(
    'of a Claude fork is the owner of its last copied reply, with %i replies of its own',
    async (own, { machine }) => {
      const session = claudeSession(machine);
      const make = claudeRecords({ ...session, at: Date.now() - 60_000 });
      const turns = (count, requestSessionId) =>
        Array.from({ length: count }, (_, at) => [
          make.user('Go on'),
          { message: null, ...make.reply('x'.repeat(at * 500), { requestSessionId }) },
        ]).flat();
      machine.write(session.path, jsonLines([...turns(30, 'grandparent'), ...turns(1, ORIGIN), ...turns(own)]));
      expect(await rowOf(machine, session)).toMatchObject({ parent: ORIGIN });
    },
  );

  test("comes from each agent's own record, also out of the cache, and a sub-agent's parent is none", async ({
    machine,
  }) => {
    const original = geminiSession(machine);
    const copy = geminiSession(machine);
    const [header, ...lines] = machine.read(copy.path).split('\n');
    const note = JSON.stringify({ id: 'import-1', type: 'info', content: `Imported session from ${original.path}` });
    machine.write(
      copy.path.replace(/session-.*-(\w+\.jsonl)$/, 'session-1798539155131-$1'),
      [header, note, ...lines].join('\n'),
    );
    rmSync(copy.path);
    const forks = [
      codexSession(machine, { meta: { forked_from_id: ORIGIN } }),
      FIXTURES.kimi(machine, { state: { forkedFrom: ORIGIN } }),
    ];
    const plain = opencodeSession(machine);
    opencodeSession(machine, { row: { parent_id: plain.id } });
    const expected = {
      [original.id]: null,
      [copy.id]: original.id,
      [forks[0].id]: ORIGIN,
      [forks[1].id]: ORIGIN,
      [plain.id]: null,
    };
    for (const _ of [0, 1])
      expect(Object.fromEntries((await machine.json('list')).map(({ session, parent }) => [session, parent]))).toEqual(
        expected,
      );
  });

  test('of a handoff goes to the session that got its prompt, whenever that starts', async ({ machine }) => {
    const source = codexSession(machine);
    const prompt = (await argvOf(machine, 'handoff', source.id, '--to', 'claude')).at(-1);
    const other = claudeSession(machine, { at: Date.now() });
    append(other.path, [claudeRecords(other).user(prompt)]);
    expect(await rowOf(machine, other)).toMatchObject({ parent: null });

    const successor = claudeSession(machine, { prompt, at: Date.now() });
    expect(await machine.json('show', successor.id)).toMatchObject({ parent: source.id });
    rmSync(machine.path('.local/state'), { recursive: true });
    expect((await machine.json('list')).filter(({ parent }) => parent)).toMatchObject([
      { session: successor.id, parent: source.id },
    ]);
  });
});

test('resume --window opens each session once, and one that fails does not stop the others', async ({
  machine,
  tmux,
}) => {
  const [good, bad] = [claudeSession(machine), claudeSession(machine)];
  tmux.onOpen = (opened) =>
    opened.argv[2] === good.id ? tmux.claudeIn(opened, good) : tmux.fail(opened, 1, 'No such session');
  expect(await machine.agentps('resume', good.id, bad.id)).toMatchObject(refusal(2, '--window'));
  const { status, stdout, stderr } = await machine.agentps(
    'resume',
    bad.id,
    good.id,
    good.id.slice(0, 8),
    '--window',
    '--json',
  );
  expect({ status, stderr }).toEqual({
    status: 1,
    stderr: `agentps: ${bad.id.slice(0, 8)}: claude ended at once with status 1: No such session\n`,
  });
  expect(JSON.parse(stdout)).toMatchObject([{ session: good.id, live: true, pane: 'agentps:1.0' }]);
});

test("a user's handler can begin and fork, and a wrong answer is named", async ({ machine }) => {
  machine.write(
    '.config/agentps/handlers/jotter.mjs',
    `export const HANDLER = {
      name: 'jotter', command: 'jotter', locate: (env) => env('HOME'),
      discover: ({ dir }) => [{ id: 'page-one', path: dir + '/one', modified: Date.now(), stamp: '1' }],
      summarise: (_, { dir }) => ({ cwd: dir, forkedFrom: 'page-zero' }),
      begin: ({ prompt, args }) => ({ program: 'jotter', args: [...args, '--say=' + prompt] }),
      fork: () => ({ copy: { program: 'jotter', args: [] } }),
    };`,
  );
  expect(await argvOf(machine, 'new', 'jotter', 'hello', '--', '-x')).toEqual(['jotter', '-x', '--say=hello']);
  expect(await machine.json('list')).toMatchObject([{ parent: 'page-zero' }]);
  expect(await machine.agentps('resume', 'page-one', '--fork')).toMatchObject(
    refusal(1, 'fork().idIn must be a function'),
  );
});
