import { expect } from 'vitest';
import { opencode } from '../../../handlers/opencode/index.ts';
import { act, did, skipped } from '../../support/actions.ts';
import { session as kiloSession } from '../../support/agents/kilo.ts';
import { test } from '../../support/fake-machine.ts';
import { opencodeSession, withSqlite } from '../../support/stores.ts';

test.for([1, 2])('%i.x: the repository is that of the project, where the project is one', (generation, { machine }) => {
  const { path } = opencodeSession(machine, { generation });
  withSqlite(path, (database) =>
    database.exec(`INSERT INTO project VALUES ('shop', '/src/shop'), ('notes', '/notes')`),
  );
  for (const project_id of ['shop', 'notes']) opencodeSession(machine, { generation, row: { project_id } });
  withSqlite(path, (database) =>
    database.exec(`ALTER TABLE project ADD vcs TEXT; UPDATE project SET vcs = 'git' WHERE id = 'shop'`),
  );
  const store = { dir: machine.path('.local/share/opencode'), env: () => undefined };
  const repos = opencode.discover(store, () => true).map(({ known }) => known.repo);
  expect(repos).toEqual([undefined, '/src/shop', undefined]);
});

test('while the file of the service is there, a running turn is held though no process is known', async ({
  machine,
}) => {
  const busy = opencodeSession(machine, { generation: 2, row: { time_suspended: Date.now() } });
  const finished = opencodeSession(machine, { generation: 2 });
  machine.write('.local/state/opencode/service.json', '{}');
  expect(await act(machine, 'delete', busy.id)).toEqual(skipped(busy, 'may_be_open'));
  expect(await act(machine, 'delete', finished.id)).toEqual(did(finished));
});

test('so is a turn that was begun since the daemon of Kilo wrote its file', async ({ machine }) => {
  const unfinished = (at) => kiloSession(machine, { at, assistant: { time: { created: at }, finish: undefined } });
  machine.write('.local/state/kilo/daemon.json', '{}');
  const [busy, abandoned] = [unfinished(Date.now() + 1000), unfinished(Date.now() - 60_000)];
  expect(await act(machine, 'delete', busy.id)).toEqual(skipped(busy, 'may_be_open'));
  expect(await act(machine, 'delete', abandoned.id)).toEqual(did(abandoned));
});
