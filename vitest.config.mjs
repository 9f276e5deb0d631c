import { defineConfig } from 'vitest/config';

// What a test changes is on a machine of its own, so the files can share a worker and its loaded modules.
const quick = {
  name: 'quick',
  include: ['test/**/*.test.ts'],
  exclude: ['test/agents/**'],
  isolate: false,
  testTimeout: 60_000,
};
const agents = {
  name: 'agents',
  include: ['test/agents/**/*.test.ts'],
  testTimeout: 300_000,
  hookTimeout: 300_000,
};

export default defineConfig({
  test: {
    // The tests mostly wait for child processes, so even two cores are worth sharing out.
    maxWorkers: 3,
    reporters: ['default', './test/support/no-skips.ts'],
    projects: [{ test: quick }, { test: agents }],
  },
});
