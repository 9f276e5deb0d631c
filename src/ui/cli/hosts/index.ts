// What runs in a command's place when it is given --host.
import type { Workspace } from '../../../config/workspace.ts';
import { only } from '../../../model/collections.ts';
import { UsageError } from '../../../model/errors.ts';
import { resolveHosts } from '../../remote/ssh.ts';
import type { Arguments } from '../arguments.ts';
import { type Definition, LIST, type Run } from '../definitions/index.ts';
import { durationOf } from '../running.ts';
import { checkPaths, type Request, wordsFor } from './request.ts';

const MERGED = ['list', 'status', 'search', 'usage'] as const;

async function top(request: Request): Promise<number> {
  const { args, workspace, hosts } = request;
  const [{ openTop }, { hostsSource }] = await Promise.all([
    import('../commands/top.ts'),
    import('../../tui/hosts.ts'),
  ]);
  const listing = { ...request, command: LIST };
  return openTop(args, workspace, {
    source: (local) => hostsSource(hosts, wordsFor(listing), local),
    list: async () => (await import('./merged.ts')).list(listing),
  });
}

async function runOnHosts(command: Definition, args: Arguments, workspace: Workspace): Promise<number> {
  const [names = [], timeout] = [args.list('host'), durationOf(args, 'host-timeout')];
  if (timeout === 0) throw new UsageError('--host-timeout must be more than 0');
  const hosts = resolveHosts(names, workspace.config.hosts, timeout);
  const request = { command, args, hosts, workspace };
  if (hosts.some(({ ssh }) => ssh !== null)) checkPaths(request);

  if (command.name === 'top') return top(request);
  const merged = MERGED.find((name) => name === command.name);
  if (merged) return (await import('./merged.ts'))[merged](request);

  const host = only(hosts);
  if (!host || names.includes('all')) throw new UsageError(`${command.name} takes one host: give --host one name`);
  if (host.ssh === null) return (await command.load()).run(args, workspace);
  return (await import('./relayed.ts')).runThere(request, host);
}

export function onHosts(command: Definition): { run: Run } {
  return { run: (args, workspace) => runOnHosts(command, args, workspace) };
}
