import { describe, expect } from 'vitest';
import { eventually } from '../../support/machine.ts';
import { registerClaude, startClaude } from '../../support/stand-ins.ts';
import { append, claudeRecords, claudeSession, codexSession, DAY, MINUTE } from '../../support/stores.ts';
import { hasChromium, startBrowser } from './browser.ts';
import { startServer, test } from './server.ts';

const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><a href="#x">&amp;</a>';

function sessionOfMarkup(machine) {
  const later = { timestamp: new Date(Date.now() - 30 * MINUTE).toISOString() };
  return claudeSession(machine, {
    cwd: 'src/<b>bold',
    title: '<i>Escape</i> the comments',
    branch: '<u>main</u>',
    records: (make) => [
      ...Array.from({ length: 30 }, (_, at) => make.reply(`Step ${at}`)),
      make.user(`Why does the walrus type ${MARKUP}?`, { promptSource: 'typed', ...later }),
      make.tool('Bash', { command: `echo '${MARKUP}'` }),
      make.result(`</pre>${MARKUP}`, { is_error: true }),
      make.reply(`Use \`<textarea>\`:\n\`\`\`html\n${MARKUP}\n\`\`\`\n${'w'.repeat(300)}`),
    ],
  });
}

describe.skipIf(!hasChromium)('in Chromium', () => {
  test('the page lists, searches, shows, renames and charts, and markup stays text', { timeout: 180_000 }, async ({
    machine,
  }) => {
    const marked = sessionOfMarkup(machine);
    const older = claudeSession(machine, { prompt: 'Migrate the orders', at: Date.now() - 2 * DAY });
    codexSession(machine, { prompt: 'Tidy the logs', at: Date.now() - 5 * DAY });
    const agent = await startClaude(machine, older);
    await startClaude(machine, marked, { entry: { status: 'busy' } });
    const [{ url, job }, browser] = await Promise.all([startServer(machine), startBrowser(machine)]);
    const home = new URL('/', url).href;
    const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'], timezoneId: 'UTC' });
    const [complaints, requests] = [[], []];
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('request', (request) => requests.push(request.url()));
    const texts = (selector) => eventually(() => page.locator(selector).allTextContents());
    const press = (name) => page.getByRole('button', { name }).click();

    // The list follows the agents, and the token leaves the address bar but outlasts a reload.
    await page.goto(url);
    await texts('.title').toEqual(['<i>Escape</i> the comments', 'Migrate the orders', 'Tidy the logs']);
    expect(page.url()).toBe(home);
    await page.reload();
    await registerClaude(machine, agent.pid, older, { status: 'waiting' });
    await texts('.title').toEqual(['Migrate the orders', '<i>Escape</i> the comments', 'Tidy the logs']);
    await texts('#counts .badge').toEqual(['1 blocked', '1 working']);

    await eventually(() => page.locator('.days > span').count()).toBe(30);
    expect(await page.locator('.days i:not(.none)').count()).toBeGreaterThanOrEqual(3);

    await page.getByRole('searchbox').fill('walrus');
    await texts('.snippet mark').toEqual(['walrus']);
    await page.locator('.session').click();
    await texts('.prompt p').toEqual([`Why does the walrus type ${MARKUP}?`]);
    await texts('.transcript pre').toEqual([`</pre>${MARKUP}`, MARKUP]);
    expect(await page.locator('.sparkline i:not(.none)').count()).toBe(2);
    expect(await page.locator('main :is(img, script, u, textarea), #pane a, h1 *').count()).toBe(0);

    await press('Show earlier');
    append(marked.path, [claudeRecords(marked).reply('One more thing.')]);
    await texts('.reply p').toHaveLength(34);
    await texts('.message:first-child p, .message:last-child p').toEqual(['Fix the build', 'One more thing.']);

    await press('Copy');
    const { resume_command } = await machine.json('show', marked.id);
    await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toBe(resume_command);

    await press('Rename');
    await page.getByLabel('Name').fill('<b>Comments</b>');
    await press('Save');
    await texts('h1').toEqual(['<b>Comments</b>']);
    await texts('.title').toEqual(['<b>Comments</b>']);

    // A phone shows one side at a time, and nothing is wider than it.
    await page.setViewportSize({ width: 360, height: 740 });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe('rgb(255, 255, 255)');
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).toBe('rgb(20, 23, 28)');
    expect(await page.locator('#list').isVisible()).toBe(false);
    expect(await page.locator('#pane').evaluate((pane) => pane.scrollWidth)).toBeLessThanOrEqual(360);
    await page.getByRole('link', { name: 'Sessions' }).click();
    await page.locator('#list').waitFor();

    expect(complaints).toEqual([]);
    expect(requests.filter((address) => !address.startsWith(home))).toEqual([]);

    await page.goto(`${home}?token=stale`);
    await texts('#connection').toEqual([expect.stringContaining('Open the link')]);
    await page.goto(url);
    await texts('.title').toHaveLength(3);
    await machine.signal(job.pid);
    await texts('#connection').toEqual([expect.stringContaining('out of date')]);
    await browser.close();
  });
});
