// A key on another machine's row lends the terminal to that machine's agentps.
import { requireLaunch } from '../actions/agent-programs.ts';
import { labelOf } from '../inventory/row.ts';
import { sshInvocation } from '../remote/ssh.ts';
import { shellLine } from '../view/shell.ts';
import { type Notice, say, type Task, warning } from './state.ts';
import type { Terminal } from './terminal.ts';

/** The view would cover what the host has said. `$0` is the one status after which there is nothing to read. */
const THEN_PAUSE = `"$@"; status=$?; [ $status = "$0" ] || { printf '\\nPress Enter to go back. '; read -r _; }; exit $status`;

export async function performRemotely(task: Task & { kind: 'remote' }, terminal: Terminal): Promise<Notice | null> {
  const { command, row, host } = task;
  const selector = row.id === null ? labelOf(row) : `${row.instance.name}:${row.id}`;
  const options = command === 'show' ? ['--transcript'] : [];
  const ssh = sshInvocation(host, [command === 'copy' ? 'resume' : command, ...options, '--', selector], 'terminal');
  if (command === 'copy') {
    await terminal.copy(shellLine(ssh));
    return say(`Copied: ${shellLine(ssh)}`);
  }

  const quietStatus = command === 'resume' || command === 'attach' ? '0' : 'none';
  const args = ['-c', THEN_PAUSE, quietStatus, requireLaunch(ssh).path, ...ssh.args];
  const ending = await terminal.lend({ path: '/bin/sh', args }, [`On ${host.name}:`]);
  const how = 'code' in ending ? ending.code !== 0 && `status ${ending.code}` : ending.signal;
  if (how) return warning(`${command} on ${host.name} ended with ${how}`);
  return command === 'delete' ? say(`"agentps restore --last --host ${host.name}" undoes this.`) : null;
}
