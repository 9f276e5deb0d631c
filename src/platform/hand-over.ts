// Gives the terminal to another program, and passes signals on while it runs.

import { platform } from './index.ts';
import type { Launch } from './programs.ts';

export type Ending = { code: number } | { signal: NodeJS.Signals };

/** Gives the terminal to a program until it ends. */
export async function handOver(launch: Launch): Promise<Ending> {
  const child = await platform.start(launch, { stdio: 'inherit' });
  // The terminal sends these two to the child as well, and they are the child's to act on.
  const ignore = (): void => {};
  const forward = (signal: NodeJS.Signals): void => void child.kill(signal);
  // A full-screen program handles Ctrl-Z itself, and may stop only itself. The shell is waiting for us to stop.
  const stopTogether = (): void => {
    if (platform.processes().get(child.pid ?? 0)?.state === 'T') process.kill(process.pid, 'SIGTSTP');
  };
  const listeners = Object.entries({
    SIGINT: ignore,
    SIGQUIT: ignore,
    SIGTERM: forward,
    SIGHUP: forward,
    SIGCHLD: stopTogether,
  });
  for (const [signal, listener] of listeners) process.on(signal, listener);
  try {
    return await new Promise((settle, reject) => {
      child.on('error', reject).on('exit', (code, signal) => settle(signal ? { signal } : { code: code ?? 1 }));
    });
  } finally {
    for (const [signal, listener] of listeners) process.off(signal, listener);
  }
}
