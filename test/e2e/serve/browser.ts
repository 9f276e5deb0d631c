import { spawnSync } from 'node:child_process';
import { chromium } from 'playwright-core';

export const hasChromium = spawnSync('chromium', ['--version']).status === 0;

// The machine is the sandbox. Chromium's own cannot start inside it.
const FLAGS = '--headless --no-sandbox --no-zygote --disable-gpu --disable-background-networking --no-first-run';

/** Chromium runs on the machine, and is driven over its standard input and output. */
export async function startBrowser(machine) {
  const command = `exec chromium ${FLAGS} --user-data-dir="$TMPDIR/chromium" --remote-debugging-pipe 3<&0 4>&1 >&2`;
  const job = await machine.start(['sh', '-c', command]);
  const transport = { send: (message) => job.type(`${JSON.stringify(message)}\0`), close: () => transport.onclose?.() };
  const receive = job.receive.bind(job);
  job.receive = (report) => {
    receive(report);
    const messages = job.stdout.split('\0');
    job.stdout = messages.pop();
    for (const message of messages) transport.onmessage?.(JSON.parse(message));
    if (report.ended) transport.onclose?.(job.stderr);
  };
  return chromium.connectOverCDP(transport);
}
