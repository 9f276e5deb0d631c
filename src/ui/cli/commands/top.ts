// `top`: the full-screen view.

import { SECOND } from '../../../model/time.ts';
import { localMonitor, type Monitor } from '../../../queries/monitor.ts';
import { duration, readOptions } from '../../options.ts';
import { FILTERS, parseSelection } from '../../selection.ts';
import { defineCommand, HOSTS } from '../command.ts';
import { canDraw } from '../output.ts';
import list from './list.ts';

export default defineCommand({
  describe: 'Watch sessions and act on them, in a full-screen view',
  options: { delay: duration('Refresh this often; 0 turns that off', 'd'), ...HOSTS, ...FILTERS },
  examples: [
    ['agentps top -d 5', 'Refresh every five seconds'],
    ['agentps top --repo .', "Only this repository's sessions"],
  ],
  async run(call) {
    const { options, workspace, remote } = call;
    if (!canDraw() || options.json)
      return list.run({ ...call, options: { ...readOptions(list.options, {}), ...options } });

    const local = (): Monitor => localMonitor(workspace, parseSelection(call));
    const { runTop } = await import('../../tui/app.ts');
    const delay = options.delay ?? workspace.config.ui.delay * SECOND;
    return runTop({
      workspace,
      monitor: remote?.monitor(local) ?? local(),
      hosts: remote?.hosts ?? [],
      delay,
      counted: remote ? undefined : parseSelection(call),
      configPath: options.config,
    });
  },
});
