// The index keeps up with the stores, whatever happens to them or to it.
import { appendFileSync, chmodSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { AGENTPS, test } from '../support/machine.ts';
import { append, claudeRecords, claudeSession, codexSession, jsonLines } from '../support/stores.ts';
import { contentsOfIndex, found, INDEX, onTerminal } from './support.ts';

const indexBytes = (machine) =>
  readdirSync(machine.path(dirname(INDEX)))
    .filter((name) => name.startsWith('index.'))
    .map((name) => readFileSync(machine.path(`${dirname(INDEX)}/${name}`), 'latin1'))
    .join('');

test('of a file that grew, only the new bytes are read, and half a line waits for its end', async ({ machine }) => {
  const padding = 'Nothing to see. '.repeat(2000);
  const session = claudeSession(machine, { reply: `${padding} walrus ${padding}` });
  claudeSession(machine);
  expect(await machine.json('index')).toMatchObject({ sessions: 2, transcripts: 2, read: 2, complete: true });
  expect(statSync(machine.path(INDEX)).mode & 0o777).toBe(0o600);

  // A change far from both ends shows whether the old bytes are read again.
  machine.write(session.path, machine.read(session.path).replace('walrus', 'badger'));
  const line = jsonLines([claudeRecords(session).reply('An ocelot')]);
  appendFileSync(session.path, line.slice(0, 50));
  expect(await machine.json('index')).toMatchObject({ read: 1 });
  appendFileSync(session.path, line.slice(50));
  expect(await found(machine, 'walrus', 'ocelot')).toEqual([session.id]);

  expect(await machine.json('index', '--rebuild')).toMatchObject({ read: 2 });
  expect(await found(machine, '--', 'badger', 'ocelot', '-walrus')).toEqual([session.id]);
});

// A small part is scrubbed from the index, and for a large one the index is rewritten.
test.for([0, 2000])(
  'the text of a changed session leaves an index file of %i other replies',
  async (others, { machine }) => {
    claudeSession(machine, { records: (make) => Array.from({ length: others }, (_, at) => make.reply(`Step ${at}`)) });
    const [rewritten, removed, deleted] = ['walrus', 'ocelot', 'axolotl'].map((reply) =>
      claudeSession(machine, { reply }),
    );
    await machine.agentps('index');
    for (const word of ['walrus', 'ocelot', 'axolotl']) expect(indexBytes(machine)).toContain(word);

    await machine.agentps('delete', '-y', deleted.id);
    expect(indexBytes(machine)).not.toContain('xolotl');
    claudeSession(machine, { id: rewritten.id, reply: 'A badger, and more than there was before' });
    rmSync(removed.path);
    expect(await found(machine, 'badger')).toEqual([rewritten.id]);
    expect(indexBytes(machine)).not.toMatch(/alrus|celot/);
  },
);

test('a store that cannot be read is named, and loses nothing', async ({ machine }) => {
  const [claude, codex] = [claudeSession(machine), codexSession(machine)];
  await machine.agentps('index');
  chmodSync(dirname(claude.path), 0);
  const { status, stdout, stderr } = await machine.agentps('search', 'build', '--json');
  expect({ status, stderr }).toEqual({
    status: 1,
    stderr: expect.stringContaining(`cannot read ${dirname(claude.path)}`),
  });
  expect(JSON.parse(stdout)).toMatchObject([{ session: codex.id }]);

  chmodSync(dirname(claude.path), 0o700);
  expect(await machine.json('index')).toMatchObject({ sessions: 2, transcripts: 2, read: 0, complete: true });
});

test('a transcript that can no longer be read keeps its text, and the answer says that it is incomplete', async ({
  machine,
}) => {
  const session = claudeSession(machine);
  const path = machine.write(session.path.replace('.jsonl', '/subagents/agent-a1.jsonl'), '');
  append(path, [claudeRecords(session).reply('A walrus')]);
  await machine.agentps('index');
  append(path, [claudeRecords(session).reply('An ocelot')]);
  chmodSync(path, 0);
  expect(await machine.agentps('search', 'walrus')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('A walrus'),
    stderr: expect.stringContaining('the index is incomplete'),
  });
});

test('a damaged index is replaced, and a cache that cannot be written costs no result', async ({ machine }) => {
  const { id } = claudeSession(machine);
  machine.write(INDEX, 'This is no database. '.repeat(100));
  expect(await found(machine, 'builds')).toEqual([id]);
  machine.write('blocked', '');
  const env = { XDG_CACHE_HOME: machine.path('blocked') };
  expect(await found(machine, 'builds', { env })).toEqual([id]);
  expect(await machine.agentps('index', { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('cannot write the index'),
  });
});

/** Enough for worker threads, and for several rounds of them. */
const MANY = 200;
const manySessions = (machine) =>
  Array.from({ length: MANY }, (_, at) => claudeSession(machine, { reply: `word${at}x` }));

test('a build shows its progress, and after Ctrl-C goes on where it stopped', async ({ machine }) => {
  manySessions(machine);
  // Each look at the clock takes a second, so the build seems long. The first report of progress interrupts it.
  const hook = machine.write(
    'slow.cjs',
    `const { now } = Date, { write } = process.stderr;
    let looks = 0;
    Date.now = () => now() + 1000 * looks++;
    process.stderr.write = (text) => write.call(process.stderr, text) && process.kill(process.pid, 'SIGINT');`,
  );
  const screen = await onTerminal(machine, `node -r ${hook} ${AGENTPS[1]} index`);
  const done = Number(/Indexing: (\d+) of 200 transcripts/.exec(screen)?.[1]);
  expect(done).toSatisfy((count) => count > 0 && count < MANY);
  expect(await machine.json('index')).toMatchObject({ sessions: MANY, read: MANY - done, complete: true });
});

test('builds at once give the same index as one alone', async ({ machine }) => {
  const sessions = manySessions(machine);
  const [usage, hits] = await Promise.all([machine.json('usage'), found(machine, 'word77x')]);
  expect([usage.total.requests, hits]).toEqual([MANY, [sessions[77].id]]);
  const shared = contentsOfIndex(machine.path(INDEX));
  await machine.agentps('index', '--rebuild');
  expect(shared).toEqual(contentsOfIndex(machine.path(INDEX)));
});
