// The handler for Kilo, a fork of opencode 1.x. Its own delete command is never run: it takes many seconds, and Kilo
// can sync sessions with its server.
import { basename } from 'node:path';
import type { Process } from '../src/kit/index.ts';
import { handlerFor, type OpencodeHandler } from './opencode/index.ts';

const shared = handlerFor({
  name: 'kilo',
  databaseVariable: 'KILO_DB',
  // Off the usual release channels, it goes on using a database from before the fork.
  databaseName: /^(kilo(-[\w.-]+)?|opencode-[\w.-]+)\.db$/,
  program: /(^|\/)\.?kilo(code)?$/,
  serverFile: 'daemon.json',
  otherCommands: ['cloud', 'config', 'console', 'daemon', 'help', 'profile', 'remote', 'roll-call', 'worktree'],
  titlePrefix: 'Kilo CLI | ',
  untitled: 'Kilo CLI',
});

/** A small text editor is called kilo too. The agent always has a log open. */
function isNamesake(process: Process): boolean {
  return basename(process.argv[0] ?? '') === 'kilo' && !process.openFiles().some((path) => path.includes('/kilo/log/'));
}

export const kilo: OpencodeHandler = {
  ...shared,
  checked: { version: '7.7.7', how: 'run' },
  recognise(process) {
    const recognition = shared.recognise?.(process);
    return recognition && !isNamesake(process) ? recognition : null;
  },
};
