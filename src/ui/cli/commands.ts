// Every command, in the order of help. A command's module is set up only when it is needed.
import type { CommandModule } from './command.ts';

export const COMMANDS: Readonly<Record<string, () => Promise<{ default: CommandModule }>>> = {
  list: () => import('./commands/list.ts'),
  top: () => import('./commands/top.ts'),
  answer: () => import('./commands/answer.ts'),
  send: () => import('./commands/send.ts'),
  new: () => import('./commands/new.ts'),
  resume: () => import('./commands/resume.ts'),
  revive: () => import('./commands/revive.ts'),
  attach: () => import('./commands/attach.ts'),
  kill: () => import('./commands/kill.ts'),
  show: () => import('./commands/show.ts'),
  search: () => import('./commands/search.ts'),
  log: () => import('./commands/log.ts'),
  blame: () => import('./commands/blame.ts'),
  export: () => import('./commands/export.ts'),
  usage: () => import('./commands/usage.ts'),
  handoff: () => import('./commands/handoff.ts'),
  rename: () => import('./commands/rename.ts'),
  index: () => import('./commands/update-index.ts'),
  delete: () => import('./commands/delete.ts'),
  du: () => import('./commands/du.ts'),
  prune: () => import('./commands/prune.ts'),
  pin: () => import('./commands/pin.ts'),
  unpin: () => import('./commands/unpin.ts'),
  mv: () => import('./commands/mv.ts'),
  compact: () => import('./commands/compact.ts'),
  restore: () => import('./commands/restore.ts'),
  trash: () => import('./commands/trash.ts'),
  leftovers: () => import('./commands/leftovers.ts'),
  doctor: () => import('./commands/doctor.ts'),
  status: () => import('./commands/status.ts'),
  statusline: () => import('./commands/statusline.ts'),
  wait: () => import('./commands/wait.ts'),
  watch: () => import('./commands/watch.ts'),
  mcp: () => import('./commands/mcp.ts'),
  completion: () => import('./commands/completion.ts'),
  serve: () => import('./commands/serve.ts'),
};

/** Other names that fingers expect, each with the words that it stands for. */
export const ALIASES: Readonly<Record<string, readonly [string, ...string[]]>> = {
  ls: ['list'],
  ps: ['list'],
  rm: ['delete'],
  stop: ['kill'],
  grep: ['search'],
  undo: ['restore', '--last'],
};

export async function loadCommand(name: string): Promise<CommandModule | undefined> {
  return Object.hasOwn(COMMANDS, name) ? (await COMMANDS[name]?.())?.default : undefined;
}

export async function loadCommands(): Promise<Map<string, CommandModule>> {
  const loading = Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).default] as const);
  return new Map(await Promise.all(loading));
}

/** `ls`, `undo (with --last)` */
export function aliasesOf(name: string): string[] {
  return Object.entries(ALIASES).flatMap(([alias, [meant, ...options]]) =>
    meant === name ? alias + (options.length > 0 ? ` (with ${options.join(' ')})` : '') : [],
  );
}

export async function loadWithAliases(): Promise<Map<string, CommandModule>> {
  const commands = await loadCommands();
  for (const [alias, [name]] of Object.entries(ALIASES)) {
    const command = commands.get(name);
    if (command) commands.set(alias, command);
  }
  return commands;
}
