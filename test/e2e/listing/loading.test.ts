// What the everyday commands load, in the real bundle.
import { expect } from 'vitest';
import { test } from '../../support/machine.ts';
import { claudeSession } from '../../support/stores.ts';

test.for(['status', 'list'])(
  '%s loads zod only when there is a configuration to check',
  async (command, { machine }) => {
    claudeSession(machine);
    const spy = machine.write(
      'spy.cjs',
      "process.on('exit', () => console.error('__zod_globalConfig' in globalThis));",
    );
    const loadsZod = async () => (await machine.agentps(command, { env: { NODE_OPTIONS: `--require ${spy}` } })).stderr;
    expect(await loadsZod()).toBe('false\n');
    machine.write('.config/agentps/config.toml', '[ui]\nsort = "path"\n');
    expect(await loadsZod()).toBe('true\n');
  },
);
