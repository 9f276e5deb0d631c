// Stands in for src/kit/hung.ts in the unit tests. Handlers call that directly, and it starts a shell.
export const findHung = async (paths) => (await import('../../src/platform/index.ts')).platform.hungPaths(paths);
