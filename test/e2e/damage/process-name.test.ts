// The reader of /proc, against random names.
import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reread } from '../../../src/platform/linux/processes.ts';
import { holds } from '../../support/damage.ts';

const RUNS = 40;

test('a process is read rightly, whatever it calls itself', ({ onTestFinished }) => {
  const comm = '/proc/self/comm';
  const name = readFileSync(comm, 'utf8').trimEnd();
  onTestFinished(() => writeFileSync(comm, name));
  const startTicks = Number(readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1).split(' ')[19]);
  holds(
    fc.property(fc.string({ unit: fc.constantFrom(...'() \nZ1\\'), minLength: 1, maxLength: 15 }), (chosen) => {
      writeFileSync(comm, chosen);
      expect(reread({ pid: process.pid, startTicks })).toMatchObject({ name: chosen, parentPid: process.ppid });
    }),
    RUNS,
  );
});
