// The handler for Kilo, a fork of opencode 1.x. Its own delete command is never run: it takes many seconds, and Kilo
// can sync sessions with its server.
import { basename } from 'node:path';
import { handlerFor, type OpencodeHandler } from './opencode/index.ts';

export const kilo: OpencodeHandler = {
  ...handlerFor({
    name: 'kilo',
    databaseVariable: 'KILO_DB',
    // Off the usual release channels, it goes on using a database from before the fork.
    databaseName: /^(kilo(-[\w.-]+)?|opencode-[\w.-]+)\.db$/,
    program: {
      path: /(^|\/)\.?kilo(code)?$/,
      helperCommands: 'cloud config console daemon help profile remote roll-call worktree',
      // A small text editor is called kilo too. The agent always has a log open.
      isNamesake: (process) =>
        basename(process.argv[0] ?? '') === 'kilo' && !process.openFiles().some((path) => path.includes('/kilo/log/')),
    },
    serverFile: 'daemon.json',
    titlePrefix: 'Kilo CLI | ',
    untitled: 'Kilo CLI',
  }),
  checked: { version: '7.7.7', how: 'run' },
  toolVariables: ['KILO', 'KILO_PID', 'KILO_PROCESS_ROLE', 'KILO_RUN_ID'],
};
