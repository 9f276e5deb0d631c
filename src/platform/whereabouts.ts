// Says where a process outside tmux is, from its ancestors and its service.

import { basename } from 'node:path';
import type { Process } from '../model/process.ts';
import { platform } from './index.ts';
import type { ProcessTable } from './process-table.ts';

const SHELL = /^-?(ba|da|z|k|fi|c|tc|a)?sh$/;
const INTERPRETER = /^(node|python[\d.]*|perl|ruby|bun|deno)$/;
const SCHEDULER = /^(cron|crond|anacron|atd)$/i;
/** Desktops run each terminal window as a service, which tells a person nothing. */
const DESKTOP_UNIT = /^(user@|app-|dbus|gnome-terminal|plasma-)/;

/** Where a process outside tmux is: `screen`, `ssh`, or `via:` the unit, scheduler or script that launched it. */
export function whereaboutsOf(process: Process, table: ProcessTable): string | null {
  const ancestors = table.ancestors(process.pid);
  if (ancestors.some(({ name }) => /^screen(-[\d.]+)?$/i.test(name))) return 'screen';
  if (ancestors.some(({ name }) => /^(sshd|dropbear|mosh-server)/.test(name))) return 'ssh';
  if (ancestors.some(({ name }) => SCHEDULER.test(name))) return 'via:cron';
  const launcher = unitOf(process) ?? scriptAmong(ancestors);
  return launcher ? `via:${launcher}` : null;
}

function unitOf(process: Process): string | undefined {
  const unit = platform.traitsOf(process).service();
  return unit && !DESKTOP_UNIT.test(unit) ? unit : undefined;
}

/** The nearest script, unless the person's own shell comes first. `agentps resume` is only a stepping stone. */
function scriptAmong(ancestors: readonly Process[]): string | undefined {
  for (const { argv } of ancestors) {
    const [program = '', ...args] = argv;
    const isShell = SHELL.test(basename(program));
    if (!isShell && !INTERPRETER.test(basename(program))) continue;
    const scriptAt = args.findIndex((arg) => !arg.startsWith('-'));
    const options = scriptAt < 0 ? args : args.slice(0, scriptAt);
    const script = args[scriptAt];
    if (options.some((option) => (isShell ? /^-\w*c/ : /^-[cep]$/).test(option))) continue;
    if (script === undefined || options.includes('--rcfile') || options.includes('--init-file')) return undefined;
    if (!isAgentps(script)) return basename(script);
  }
  return undefined;
}

export function isAgentps(path: string): boolean {
  return /^agentps(\.cjs)?$/.test(basename(path));
}
