import Sqlite from 'better-sqlite3';
import { expect, vi } from 'vitest';
import { IndexWriter } from '../../../src/storage/index/writer.ts';
import { test } from '../../support/fake-machine.ts';
import { claudeSession } from '../../support/stores.ts';

test('a transcript that another agentps gives a new id, after ours has checked the index, still counts', async ({
  machine,
  onTestFinished,
}) => {
  claudeSession(machine);
  await machine.json('index');
  const settle = vi.spyOn(IndexWriter.prototype, 'settle').mockImplementation(() => {
    const other = new Sqlite(machine.path('.cache/agentps/index.sqlite'));
    other.pragma('foreign_keys = OFF');
    other.exec('UPDATE transcripts SET id = id + 7');
    for (const table of ['requests', 'totals']) other.exec(`UPDATE ${table} SET transcript = transcript + 7`);
    other.close();
  });
  onTestFinished(() => settle.mockRestore());
  expect((await machine.json('usage')).total.requests).toBe(1);
  expect(settle).toHaveBeenCalledOnce();
});
