import { spawnSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { eventually } from '../../support/machine.ts';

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

export const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

/** A tab, with ways to use it and to wait on it. `faults` gathers the script's errors and what the policy refuses. */
export async function openTab(context, url) {
  const page = await context.newPage();
  const [faults, requests] = [[], []];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.text().startsWith('Failed to load resource') || faults.push(message.text()));
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  return {
    ...{ page, faults, requests },
    texts: (selector) => eventually(() => page.locator(selector).allTextContents()),
    press: (name, within = page) => within.getByRole('button', { name, exact: true }).click(),
    follow: (name) => page.getByRole('link', { name }).first().click(),
    /** A headless browser hides no tab by itself. */
    setHidden: (value) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'));
      }, value),
    /** The controls that stick out at a side of the window, and the panes that scroll sideways. */
    overflowing: () =>
      page.$$eval('button, input, select, textarea, a, .pane', (all) =>
        all
          .filter((it) => {
            const { left, right } = it.getBoundingClientRect();
            return left < 0 || right > innerWidth || (it.matches('.pane') && it.scrollWidth > it.clientWidth);
          })
          .map((it) => it.outerHTML.slice(0, 80)),
      ),
  };
}
