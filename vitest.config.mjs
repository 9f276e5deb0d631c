import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

// What a test changes is on a machine of its own, so the files can share a worker and its loaded modules.
const quick = { isolate: false, testTimeout: 60_000 };

const unit = {
  ...quick,
  name: 'unit',
  include: ['test/unit/**/*.test.ts'],
  // A thread has no directory or environment of its own.
  pool: 'forks',
  // Each run leaves short-lived garbage, and this has it collected less often.
  execArgv: ['--min-semi-space-size=64', '--max-semi-space-size=64'],
  // Compiling the source is a third of the work, so that is kept between runs.
  experimental: { fsModuleCache: true },
  globalSetup: ['test/support/unit-run.ts'],
  setupFiles: ['test/support/unit-setup.ts'],
  alias: [
    {
      find: /^\.[./]*(\/kit)?\/hung\.ts$/,
      replacement: fileURLToPath(new URL('test/support/hung.ts', import.meta.url)),
    },
  ],
};
const e2e = { ...quick, name: 'e2e', include: ['test/e2e/**/*.test.ts'] };
const contract = { ...quick, name: 'contract', include: ['test/contract/*.test.ts'] };
const packed = { name: 'package', include: ['test/package/*.test.ts'], testTimeout: 600_000 };
const agents = { name: 'agents', include: ['test/agents/**/*.test.ts'], testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    // The tests often wait, so even two cores are worth sharing out.
    maxWorkers: 4,
    reporters: ['default', './test/support/no-skips.ts'],
    projects: [unit, e2e, contract, packed, agents].map((test) => ({ test })),
  },
});
