// Each agent takes up a session after mv and after compact, by its own way of continuing the last one.
import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { CLAUDE } from './support/claude.ts';
import { CODEX } from './support/codex.ts';
import { useDesk } from './support/desk.ts';
import { GEMINI } from './support/gemini.ts';
import { KILO } from './support/kilo.ts';
import { KIMI } from './support/kimi.ts';
import { OPENCODE } from './support/opencode.ts';
import { PI } from './support/pi.ts';
import { QWEN } from './support/qwen.ts';

/** Long enough for Claude to put a hash in its folder's name. */
const TARGET = `src/${'deep-'.repeat(36)}/Shop v2`;
const CUT = 'cut by agentps compact';
const LONG_OUTPUT = 'run: seq 10001 11500';

const running = (command) => (terminal) => terminal.run(command);
const typing = (command) => async (terminal) => (await terminal.launch()).enter(command);
const WITH_ROWS = { ...OPENCODE, permit: ['--auto'], last: ['--continue'], picker: typing('/sessions') };

/** A picture that does not compress. */
function png(side) {
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    const number = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
    return [number(data.length), body, number(crc32(body))];
  };
  const rows = Array.from({ length: side }, () => [Buffer.of(0), randomBytes(side * 3)]);
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    ...chunk('IHDR', Buffer.of(0, 0, 0, side, 0, 0, 0, side, 8, 2, 0, 0, 0)),
    ...chunk('IDAT', deflateSync(Buffer.concat(rows.flat()))),
    ...chunk('IEND', Buffer.of()),
  ]);
}

/**
 * Beside its description, each has:
 *
 *   permit      the options that let it run tools unasked
 *   last        the options that continue its directory's last session, or `continues(prompt)` for all arguments
 *   picker      (terminal) opens its list of sessions
 *   compacts    what its model is sent of a long output after compact
 */
const AGENTS = {
  claude: { ...CLAUDE, permit: ['--allowedTools', 'Bash,Read,Edit,Agent'], last: ['--continue'], compacts: CUT },
  codex: {
    ...CODEX,
    permit: ['-c', 'sandbox_mode="danger-full-access"'],
    continues: (prompt) => ['exec', '--skip-git-repo-check', 'resume', '--last', prompt],
    picker: running('codex resume --no-daemon --include-non-interactive'),
    compacts: '11000',
  },
  gemini: { ...GEMINI, permit: ['--yolo'], last: ['--resume', 'latest'], compacts: CUT },
  'opencode 1': { ...WITH_ROWS, packages: ['opencode-ai@1.19.5'] },
  'opencode 2': { ...WITH_ROWS, packages: ['@opencode/cli@2.2.5'] },
  kilo: { ...KILO, permit: ['--auto'], last: ['--continue'] },
  pi: { ...PI, last: ['--continue'], compacts: CUT },
  kimi: { ...KIMI, last: ['--continue'], compacts: CUT },
  qwen: { ...QWEN, permit: ['--yolo'], last: ['--continue'] },
};

describe.for(Object.entries(AGENTS))('%s', ([name, agent]) => {
  const { headless, permit = [], last, continues = (prompt) => [...headless(prompt), ...last] } = agent;
  const desk = useDesk({ ...agent, headless: (prompt) => [...headless(prompt), ...permit] });
  let [session, cwd] = [];

  /** One more turn of the directory's last session, which has to be ours. Resolves to what the model was sent. */
  async function goOn(prompt) {
    const before = await desk.row(session);
    // last_used is in whole seconds, and a turn can take less than one.
    await desk.eventually(() => Date.now() / 1000).toBeGreaterThan(before.last_used + 1);
    const ended = await (await desk.start([...continues(prompt), ...permit], cwd)).ended;
    expect(ended, ended.stderr).toMatchObject({ status: 0 });
    const request = await desk.model.receives(prompt);
    expect(request.includes('the number 4711'), ended.stdout + ended.stderr).toBe(true);
    const after = await desk.row(session);
    expect([after.cwd, after.last_used > before.last_used]).toEqual([cwd, true]);
    return request;
  }

  /** Runs an action, which has to take the session and leave its usage and its last use as they are. */
  async function change(...args) {
    const look = async () => [(await desk.agentps('usage')).total, (await desk.row(session)).last_used];
    const before = await look();
    expect((await desk.agentps(...args, '--yes')).done).toContainEqual(expect.objectContaining({ session }));
    expect(await look()).toEqual(before);
  }

  async function close(terminal) {
    await terminal.close();
    await desk.eventually(() => desk.rows('--live')).toEqual([]);
  }

  async function moveTo(target) {
    await desk.machine.run(['mv', '-T', cwd, target]);
    await change('mv', cwd, target);
    cwd = target;
  }

  test('continues a moved session in a directory that has one already', async () => {
    const native = await desk.pastSession('topic-native hello', desk.machine.mkdir(TARGET));
    ({ session, cwd } = await desk.pastSession(`topic-moved remember the number 4711 ${LONG_OUTPUT}`));
    await moveTo(native.cwd);
    // Claude would also find a folder that differs from its own in the hash.
    if (name === 'claude') expect(dirname((await desk.row(session)).session_path)).toBe(dirname(native.session_path));
    const request = await goOn('there run: touch made');
    // Kimi keeps the system prompt that a session began with.
    expect(request.includes(cwd)).toBe(name !== 'kimi');
    expect(existsSync(`${cwd}/made`)).toBe(true);
    expect((await desk.machine.ids('--cwd', cwd)).sort()).toEqual([native.session, session].sort());
  });

  test('continues it in a directory that it has never seen', async () => {
    await moveTo(desk.machine.path('src/new'));
    if (agent.picker) {
      agent.configure(desk.machine, cwd);
      const terminal = await desk.terminal('picker', cwd);
      await agent.picker(terminal);
      await terminal.shows('topic-moved');
      await close(terminal);
    }
    await goOn('onward hello');
  });

  if (agent.compacts) {
    test('continues a compacted session', async () => {
      await change('compact', session, '--min-size', '0');
      const request = await goOn('shorter hello');
      expect([CUT, '11000'].filter((text) => request.includes(text))).toEqual([agent.compacts]);
    });
  }

  if (name.startsWith('opencode')) {
    test('continues a session of a repository that has moved', async () => {
      const commit = 'git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m Start';
      await desk.machine.sh(`git init -q && ${commit}`, { cwd: desk.machine.mkdir('src/repo') });
      ({ session, cwd } = await desk.pastSession('topic-repo remember the number 4711', desk.machine.path('src/repo')));
      await moveTo(desk.machine.path('src/renamed'));
      await goOn('renamed hello');
    });
  }

  if (name === 'claude') {
    // Its terminal offers no session that was begun with -p.
    test('offers a moved session in its picker', async () => {
      const [from, to] = [desk.machine.mkdir('src/typed'), desk.machine.path('src/picked')];
      agent.configure(desk.machine, from);
      const first = await (await desk.terminal('typed', from)).launch();
      await first.ask('topic-typed remember the word quince');
      await close(first);
      await desk.machine.run(['mv', from, to]);
      await desk.agentps('mv', '--yes', from, to);

      agent.configure(desk.machine, to);
      const terminal = await desk.terminal('picked', to);
      await terminal.run('claude --resume');
      await terminal.shows('topic-typed');
      await terminal.press('Enter');
      await terminal.shows('Answer to topic-typed');
      expect((await terminal.ask('picked hello')).includes('the word quince')).toBe(true);
      await close(terminal);
    });

    test("draws a compacted session that had a picture, an edit and a sub-agent's answer", async () => {
      const picture = desk.machine.write(`${cwd}/noise.png`, png(64));
      const notes = desk.machine.write(`${cwd}/notes.txt`, `heading\n${'a line of notes\n'.repeat(400)}`);
      await goOn(`picture call: Read file_path=${picture}`);
      await goOn(`reading call: Read file_path=${notes}`);
      await goOn(`editing call: Edit file_path=${notes}&old_string=heading&new_string=headline`);
      await goOn(`sending call: Agent description=Errand&run_in_background=false&prompt=${'long'.repeat(1100)}`);
      await change('compact', session, '--min-size', '0');
      const transcript = desk.machine.read((await desk.row(session)).session_path);
      for (const key of ['base64', 'originalFile']) expect(transcript).toMatch(new RegExp(`"${key}":"[^"]*${CUT}`));

      agent.configure(desk.machine, cwd);
      const terminal = await desk.terminal('drawing', cwd);
      await desk.tmux('resize-window', '-t', terminal.pane, '-y', '300');
      await terminal.run(`claude --resume ${session} --verbose`);
      await terminal.shows(/Read image.*headline.*Errand/s);
      expect((await terminal.ask('drawn hello')).includes('[image cut by')).toBe(true);
      await close(terminal);
    });
  }

  if (name === 'codex') {
    test('draws and forks a thread that was moved and then packed', async () => {
      // The next turn is to lie beyond the first frame of the packed file.
      appendFileSync((await desk.row(session)).session_path, `${' '.repeat(9 << 20)}\n`);
      await goOn('beyond hello');
      await moveTo(desk.machine.path('src/last'));
      await change('compact', session, '--min-size', '0');
      agent.configure(desk.machine, cwd);
      const terminal = await (await desk.terminal('fork', cwd)).launch(`codex fork --no-daemon ${session}`);
      await terminal.shows('Answer to beyond');
      expect((await terminal.ask('forked hello')).includes('beyond hello')).toBe(true);
      await close(terminal);
      const resumed = await (await desk.start(['exec', '--skip-git-repo-check', 'resume', session, 'again hello'], cwd))
        .ended;
      expect([resumed.status, (await desk.model.receives('again hello')).includes('beyond hello')]).toEqual([0, true]);
    });

    test('a move is not undone under a fork that was made since', async () => {
      ({ session, cwd } = await desk.pastSession('topic-base hello', desk.machine.mkdir('src/base')));
      await moveTo(desk.machine.path('src/based'));
      agent.configure(desk.machine, cwd);
      const terminal = await (await desk.terminal('since', cwd)).launch(`codex fork --no-daemon ${session}`);
      await terminal.ask('since hello');
      await close(terminal);
      expect(await desk.machine.json('restore', session)).toMatchObject({ done: [], failed: [{ code: 'conflict' }] });
    });
  }

  if (name === 'kimi') {
    test('finds it again where it was, once a move that it has seen is undone', async () => {
      await desk.agentps('mv', '--yes', cwd, desk.machine.mkdir('src/mistake'));
      const listing = await (await desk.start(['session', 'list', '--all', '--json'], cwd)).ended;
      expect(listing.stdout).toContain('src/mistake');
      await change('restore', '--last');
      await goOn('back hello');
    });
  }
});
