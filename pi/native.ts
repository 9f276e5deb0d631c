import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import { type Agentps, COMMAND } from './agentps.ts';

/** Resolves to what went wrong, if anything. */
async function runInTerminal(args: string[]): Promise<string | null> {
  // The terminal sends Ctrl-C to pi as well, and it is the other agent's to act on.
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  try {
    const [code, signal] = await once(spawn(COMMAND, args, { stdio: 'inherit' }), 'exit');
    return code === 0 ? null : `The agent ended with ${signal ?? `status ${code}`}`;
  } catch (error) {
    return String(error);
  } finally {
    process.off('SIGINT', ignore);
  }
}

/** Shows the command, and if the user agrees, lends the terminal to the session's own agent until it ends. */
export async function resumeNatively(agentps: Agentps, { ui }: ExtensionContext, selector: string): Promise<void> {
  if (!(await ui.confirm('Run this?', await agentps.resumeCommand(selector)))) return;
  const complaint = await ui.custom<string | null>((tui, _theme, _keys, done) => {
    tui.stop();
    // Through agentps again, which checks that nothing has opened the session while the question was up.
    void runInTerminal(['resume', '--', selector]).then((outcome) => {
      tui.start();
      tui.requestRender(true);
      done(outcome);
    });
    return { render: () => [], invalidate() {} };
  });
  if (complaint) ui.notify(complaint, 'warning');
}
