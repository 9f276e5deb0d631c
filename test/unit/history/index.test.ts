// The index keeps up with the stores, whatever happens to them or to it.
import { appendFileSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { found, INDEX } from '../../support/history.ts';
import { claudeRecords, claudeSession, jsonLines } from '../../support/stores.ts';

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
