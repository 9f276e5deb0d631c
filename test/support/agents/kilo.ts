import { existsSync, renameSync } from 'node:fs';
import { opencodeSession } from '../stores.ts';

const STORE = '.local/share/kilo';

const tool = (name, input) => ({
  type: 'tool',
  tool: name,
  callID: `call_${name}`,
  state: { status: 'completed', input, output: 'done' },
});

/** Kilo's database is opencode's under another name, so this takes the options of `opencodeSession` too. */
export function session(machine, options = {}) {
  const [path, draft] = ['kilo.db', 'opencode.db'].map((name) => machine.path(`${STORE}/${name}`));
  if (existsSync(path)) renameSync(path, draft);
  const parts = [tool('bash', { command: 'make check' }), tool('write', { filePath: 'notes.md', content: 'Notes' })];
  const row = { version: '7.7.7', agent: 'code', ...options.row };
  const written = opencodeSession(machine, { parts, ...options, store: STORE, row });
  renameSync(draft, path);
  return { ...written, path };
}
