// The index keeps up with the stores, whatever happens to them or to it.
import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { contentsOfIndex, found, INDEX, onTerminal } from '../../support/history.ts';
import { AGENTPS, test } from '../../support/machine.ts';
import { append, claudeRecords, claudeSession, codexSession } from '../../support/stores.ts';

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
    Date.now = performance.now = () => now() + 1000 * looks++;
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
