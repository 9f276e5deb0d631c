// Every command, by task and in the order of help. A command's module is set up only when it is needed.
import type { CommandModule } from './command.ts';

type Loaders = Readonly<Record<string, () => Promise<{ default: CommandModule }>>>;

export const GROUPS: Readonly<Record<string, Loaders>> = {
  'Every day': {
    top: () => import('./commands/top.ts'),
    list: () => import('./commands/list.ts'),
    answer: () => import('./commands/answer.ts'),
    send: () => import('./commands/send.ts'),
    attach: () => import('./commands/attach.ts'),
    resume: () => import('./commands/resume.ts'),
    search: () => import('./commands/search.ts'),
    show: () => import('./commands/show.ts'),
  },
  'Start and stop': {
    new: () => import('./commands/new.ts'),
    revive: () => import('./commands/revive.ts'),
    handoff: () => import('./commands/handoff.ts'),
    kill: () => import('./commands/kill.ts'),
    rename: () => import('./commands/rename.ts'),
  },
  'Look back': {
    log: () => import('./commands/log.ts'),
    blame: () => import('./commands/blame.ts'),
    usage: () => import('./commands/usage.ts'),
    export: () => import('./commands/export.ts'),
  },
  'Clean up': {
    delete: () => import('./commands/delete.ts'),
    restore: () => import('./commands/restore.ts'),
    trash: () => import('./commands/trash.ts'),
    pin: () => import('./commands/pin.ts'),
    unpin: () => import('./commands/unpin.ts'),
    du: () => import('./commands/du.ts'),
    prune: () => import('./commands/prune.ts'),
    mv: () => import('./commands/mv.ts'),
    compact: () => import('./commands/compact.ts'),
    leftovers: () => import('./commands/leftovers.ts'),
  },
  'Scripts and other front ends': {
    status: () => import('./commands/status.ts'),
    statusline: () => import('./commands/statusline.ts'),
    wait: () => import('./commands/wait.ts'),
    watch: () => import('./commands/watch.ts'),
    serve: () => import('./commands/serve.ts'),
    mcp: () => import('./commands/mcp.ts'),
  },
  'Set up': {
    doctor: () => import('./commands/doctor.ts'),
    index: () => import('./commands/update-index.ts'),
    completion: () => import('./commands/completion.ts'),
  },
};

export const COMMANDS: Loaders = Object.assign({}, ...Object.values(GROUPS));

export const SELECTORS = 'A selector is the start of a session id, a name, a tmux pane, pid:N, or a path such as "."';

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
