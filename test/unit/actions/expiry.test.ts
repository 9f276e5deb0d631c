import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { act, did, editEntry, forkOf, shiftClock } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { claudeSession, codexSession, DAY } from '../../support/stores.ts';

const CONFIG = '.config/agentps/config.toml';
const YEAR = 365 * DAY;

/** Deletes a session with the clock off by so much. */
async function trashed(machine, session = claudeSession(machine), shift = 0) {
  const [{ trash_id }] = (await machine.json('delete', '--yes', session.id, shiftClock(shift))).done;
  return { ...session, trash_id };
}

/** What is left in the trash after a run whose clock is off by so much. */
async function leftAfter(machine, shift = 0) {
  expect((await machine.agentps('delete', '--orphans', shiftClock(shift))).status).toBe(0);
  return (await machine.json('trash')).map(({ session }) => session);
}

test('an entry is kept for the longer of its promised days and those configured', async ({ machine }) => {
  machine.write(CONFIG, '[trash]\ndays = 100\n');
  const { id } = await trashed(machine);
  rmSync(machine.path(CONFIG));
  const [{ created, expires }] = await machine.json('trash');
  expect(expires - created).toBe(100 * 86400);
  expect(await leftAfter(machine, 99 * DAY)).toEqual([id]);
  machine.write(CONFIG, '[trash]\ndays = 120\n');
  expect(await leftAfter(machine, 119 * DAY)).toEqual([id]);
  expect(await leftAfter(machine, 121 * DAY)).toEqual([]);
});

test.for([
  '[trash]\nday = 365',
  '[trash]\ndays = 30\nkeep = 365',
  '[trsh]\ndays = 365',
  'days = 365',
  '[ui]\ndays = 365',
])('nothing expires under %j', async (config, { machine }) => {
  const { id } = await trashed(machine);
  machine.write(CONFIG, config);
  const { stderr } = await machine.agentps('delete', '--orphans', shiftClock(31 * DAY));
  expect(stderr).toContain('nothing in the trash expires');
  expect(await leftAfter(machine)).toEqual([id]);
  machine.write(CONFIG, '[ui]\ncolour = true');
  expect(await leftAfter(machine, 31 * DAY)).toEqual([]);
});

test.for([
  ['1970', () => 1000 - Date.now()],
  ['two months too early', () => -60 * DAY],
  ['the far future', () => 70 * YEAR],
])('an entry made in %s gets its days, and no more', async ([, shift], { machine }) => {
  const { id } = await trashed(machine, claudeSession(machine), shift());
  expect(await leftAfter(machine)).toEqual([id]);
  expect(await leftAfter(machine, 29 * DAY)).toEqual([id]);
  expect(await leftAfter(machine, 31 * DAY)).toEqual([]);
});

test.for([YEAR, 70 * YEAR, -60 * DAY, -50 * YEAR])(
  'a run whose clock is off by %i ms costs no day',
  async (shift, { machine }) => {
    const { id } = await trashed(machine);
    for (const at of [shift, shift, 0, 29 * DAY]) expect(await leftAfter(machine, at)).toEqual([id]);
    expect(await leftAfter(machine, 31 * DAY)).toEqual([]);
  },
);

test('restore --last undoes the last delete, whatever the clock said', async ({ machine }) => {
  await trashed(machine);
  const last = await trashed(machine, claudeSession(machine), -3 * DAY);
  expect(await act(machine, 'restore', '--last')).toEqual(did(last));
});

test('mv spares the entries that it tells the user to restore', async ({ machine }) => {
  const [wanted, other] = [
    await trashed(machine),
    await trashed(machine, claudeSession(machine, { cwd: 'src/other' })),
  ];
  for (const { trash_id } of [wanted, other]) editEntry(machine, trash_id, { created: Date.now() - 31 * DAY });
  claudeSession(machine);
  const { stderr } = await machine.agentps('mv', '--yes', 'src/app', machine.mkdir('src/shop'));
  expect(stderr).toContain('agentps restore');
  expect((await machine.json('trash')).filter(({ reason }) => reason === 'delete')).toMatchObject([
    { session: wanted.id },
  ]);
});

test('deleting a newer version spares the older one, which the user was told to restore next', async ({ machine }) => {
  const older = await trashed(machine);
  editEntry(machine, older.trash_id, { created: Date.now() - 31 * DAY });
  await trashed(machine, claudeSession(machine, { id: older.id, reply: 'Second try' }));
  expect(await act(machine, 'restore', older.trash_id)).toEqual(did(older));
});

test('a base stays for as long as its fork', async ({ machine }) => {
  const base = codexSession(machine);
  const fork = await trashed(machine, forkOf(machine, base));
  editEntry(machine, (await trashed(machine, base)).trash_id, { created: Date.now() - 31 * DAY });
  expect(await leftAfter(machine)).toEqual([base.id, fork.id]);
  expect(new Set((await machine.json('trash')).map(({ expires }) => expires)).size).toBe(1);
  expect(await leftAfter(machine, 31 * DAY)).toEqual([]);
});
