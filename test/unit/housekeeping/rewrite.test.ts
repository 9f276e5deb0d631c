// What mv and compact have in common, shown on Claude's sessions.
import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { act, contentsOf, did, failed, skipped } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { append, claudeRecords, claudeSession } from '../../support/stores.ts';

const OUTPUT = 'a line of output\n'.repeat(1000);
const bulky = (machine) => claudeSession(machine, { records: (make) => [make.result(OUTPUT)] });
const compact = (machine) => act(machine, 'compact', '--min-size', '10k');

test('mv re-homes sessions at and under a directory, and restore gives the same bytes', async ({ machine }) => {
  const [top, nested, other] = ['src/app', 'src/app/web', 'src/apple'].map((cwd) => claudeSession(machine, { cwd }));
  machine.write(top.path.replace('.jsonl', '/tool-results/one.txt'), 'output');
  const before = contentsOf(machine, '.claude');
  machine.move('src/app', 'src/shop');

  expect((await act(machine, 'mv', 'src/app', 'src/shop')).done.sort()).toEqual([top.id, nested.id].sort());
  const cwds = Object.fromEntries((await machine.json('list')).map(({ session, cwd }) => [session, cwd]));
  expect(cwds).toEqual({
    [top.id]: machine.path('src/shop'),
    [nested.id]: machine.path('src/shop/web'),
    [other.id]: other.cwd,
  });
  expect(await act(machine, 'mv', 'src/app', 'src/shop')).toEqual(did());

  expect(await act(machine, 'restore', '--last')).toMatchObject({ status: 0 });
  expect(contentsOf(machine, '.claude')).toEqual(before);
});

test('compact changes nothing but the output, not even what JSON would not keep', async ({ machine }) => {
  const session = bulky(machine);
  const line = (content) =>
    Buffer.concat([
      Buffer.from('{ "type": "user", "n": 12345678901234567890, "f": 1.0, "odd": "\\u0041\\"}'),
      Buffer.from([0xff]),
      Buffer.from(
        `", "message": {"content": [{"type": "tool_result", "content":${JSON.stringify(content)}}, []]} }\r\n\n{"torn`,
      ),
    ]);
  appendFileSync(session.path, line(OUTPUT));
  const [before, { mtimeMs }] = [readFileSync(session.path), statSync(session.path)];

  expect(await compact(machine)).toEqual(did(session));
  const expected = line(`${OUTPUT.slice(0, 1000)}\n[cut by agentps compact: it had 17000 bytes]`);
  expect(readFileSync(session.path).subarray(-expected.length)).toEqual(expected);
  expect(statSync(session.path).mtimeMs).toBeCloseTo(mtimeMs, 1);
  expect(await act(machine, 'compact', '--min-size', '0')).toEqual(did());

  expect(await act(machine, 'restore', session.id)).toEqual(did(session));
  expect(readFileSync(session.path)).toEqual(before);
});

test('restore refuses while the session is open, and once its agent has written more', async ({ machine }) => {
  const session = bulky(machine);
  await compact(machine);
  const agent = await startClaude(machine, session);
  expect(await act(machine, 'restore', session.id)).toEqual(skipped(session, 'live'));
  await machine.signal(agent.pid);

  append(session.path, [claudeRecords(session).user('One more thing')]);
  expect(await act(machine, 'restore', session.id)).toEqual(failed(session, 'conflict'));
  expect(machine.read(session.path)).toContain('One more thing');
  expect(await machine.json('trash')).toMatchObject([{ session: session.id, reason: 'compact' }]);
});
