// A writer that agentps cannot see adds a prompt in the middle of a mv or a compact.
import { expect } from 'vitest';
import { act, contentsOf, failed, skipped } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { claudeRecords, claudeSession, jsonLines } from '../../support/stores.ts';

const MOVE = ['mv', 'src/app', 'src/shop'];
const COMPACT = ['compact', '--min-size', '1k'];

/** Makes a session, and options for a run in which it is written to just before, or after, its file leaves the store. */
function sessionWithWriter(machine, moment) {
  const session = claudeSession(machine, { records: (make) => [make.result('output\n'.repeat(700))] });
  machine.mkdir('src/shop');
  const line = jsonLines([claudeRecords(session).user('One more thing')]);
  const script = `const fs = require('fs');
    const [path, line, moment] = ${JSON.stringify([session.path, line, moment])};
    let written = false;
    for (const name of ['unlinkSync', 'renameSync']) {
      const original = fs[name];
      fs[name] = (...args) => {
        if (written || args.at(-1) !== path) return original(...args);
        written = true;
        if (moment === 'before') fs.appendFileSync(path, line);
        original(...args);
        if (moment === 'after') fs.appendFileSync(path, line);
      };
    }`;
  return [session, line, { env: { NODE_OPTIONS: `--require ${machine.write('writer.cjs', script)}` } }];
}

const TRASH_ELSEWHERE = { mounts: (home) => ['--tmpfs', `${home}/.local`] };

test.for([
  ['mv', MOVE, undefined],
  ['compact', COMPACT, undefined],
  ['mv, with the trash on another file system,', MOVE, TRASH_ELSEWHERE],
  ['compact, with the trash on another file system,', COMPACT, TRASH_ELSEWHERE],
])('%s is taken back, and the write stays in the session', async ([, args, options], { newMachine }) => {
  const machine = newMachine(options);
  const [session, line, writer] = sessionWithWriter(machine, 'before');
  const before = machine.read(session.path);
  expect(await act(machine, ...args, writer)).toEqual(skipped(session, 'changed', 0));
  expect(Object.values(contentsOf(machine, '.claude'))).toEqual([before + line]);
  expect(await machine.json('trash')).toEqual([]);
});

test.for([[MOVE], [COMPACT]])(
  '%j fails where the write came after the swap, and both versions stay',
  async ([args], { machine }) => {
    const [session, line, writer] = sessionWithWriter(machine, 'after');
    expect(await act(machine, ...args, writer)).toEqual(failed(session, 'conflict'));
    expect(machine.read(session.path)).toContain(line);
    expect(await machine.json('trash')).toHaveLength(1);
  },
);
