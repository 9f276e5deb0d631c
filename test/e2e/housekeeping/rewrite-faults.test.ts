// A SIGKILL or a full disk at each step of mv, of compact and of their undoing.
import { cpSync, rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { act, contentsOf, faultAt, OPENCODE, TRASH } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { claudeSession, opencodeSession } from '../../support/stores.ts';

const PATIENCE = { timeout: 240_000 };
const MOVE = ['mv', 'src/app', 'src/shop'];
const UNDO = ['restore', '--last'];
const bulky = (machine) => claudeSession(machine, { records: (make) => [make.result('output\n'.repeat(700))] });

/** Copies the home, and gives a function that puts the copy back. */
function snapshot(machine) {
  const options = { recursive: true, preserveTimestamps: true };
  const copy = `${machine.root}/copy`;
  rmSync(copy, { recursive: true, force: true });
  cpSync(machine.home, copy, options);
  return () => {
    for (const name of ['.claude', '.local']) rmSync(machine.path(name), { recursive: true, force: true });
    cpSync(copy, machine.home, options);
  };
}

describe.for([
  ['a SIGKILL', 'CRASH_AT', { signal: 'SIGKILL' }],
  ['a full disk', 'FULL_AT', { status: 1 }],
])('%s', ([, fault, ending]) => {
  /** Cuts a command short at each step in turn, and runs it again. It is left done. */
  async function atEachStep(machine, store, args, check) {
    const reset = snapshot(machine);
    const before = contentsOf(machine, store);
    expect((await act(machine, ...args)).done).toHaveLength(1);
    const after = contentsOf(machine, store);
    expect(after).not.toEqual(before);
    const versions = [before, after].flatMap(Object.values);

    for (let step = 1; ; step++) {
      reset();
      const result = await machine.agentps(...args, '--yes', faultAt(fault, step));
      if (result.status === 0) return expect([step > 1, contentsOf(machine, store)]).toEqual([true, after]);
      expect(result, `step ${step}`).toMatchObject(ending);
      const visible = Object.entries(contentsOf(machine, store)).filter(([name]) => !name.endsWith('.tmp'));
      expect(visible, `step ${step}`).not.toEqual([]);
      for (const [, content] of visible) expect(versions, `step ${step}`).toContainEqual(content);

      expect(await act(machine, ...args), `step ${step}`).toMatchObject({ status: 0, failed: {} });
      expect(contentsOf(machine, store), `step ${step}`).toEqual(after);
      check?.(step);
    }
  }

  test.for([
    ['mv of a file', '.claude', claudeSession, MOVE],
    ['mv of a row', OPENCODE, (machine) => opencodeSession(machine, { generation: 2 }), MOVE],
    ['compact', '.claude', bulky, ['compact', '--min-size', '1k']],
  ])('loses nothing during %s or its restore', PATIENCE, async ([, store, makeSession, args], { machine }) => {
    makeSession(machine);
    machine.mkdir('src/shop');
    const before = contentsOf(machine, store);
    const files = Object.values(before).filter((content) => typeof content === 'string');

    await atEachStep(machine, store, args, (step) => {
      const trash = contentsOf(machine, TRASH);
      expect(Object.keys(trash).join(), `step ${step}`).toMatch(/^(?!.*unfinished).*manifest/);
      expect(Object.values(trash), `step ${step}`).toEqual(expect.arrayContaining(files));
    });
    await atEachStep(machine, store, UNDO);
    expect(contentsOf(machine, store)).toEqual(before);
  });
});
