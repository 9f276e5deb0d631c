// Reading from the page, in a real browser.
import { describe, expect } from 'vitest';
import { eventually } from '../../support/machine.ts';
import { registerClaude, startAgent, startClaude } from '../../support/stand-ins.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  codexSession,
  DAY,
  insert,
  opencodeSession,
  withSqlite,
} from '../../support/stores.ts';
import { DESKTOP, hasChromium, openTab, PHONE, startBrowser } from './browser.ts';
import { startServer, test } from './server.ts';

const SLOW = { timeout: 180_000 };
const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><a href="#x">&amp;</a>';
const TYPED = { promptSource: 'typed' };

async function openPage(machine, options, hash = '') {
  const [{ url }, browser] = await Promise.all([startServer(machine), startBrowser(machine)]);
  const tab = await openTab(await browser.newContext({ ...options, timezoneId: 'UTC', locale: 'en-US' }), url + hash);
  const failOnce = (pattern) => tab.page.route(pattern, (route) => route.abort(), { times: 1 });
  return { ...tab, failOnce, home: new URL('/', url).href };
}

function isInView(locator) {
  return locator.evaluate((element) => {
    const [own, pane] = [element, element.closest('.pane')].map((it) => it.getBoundingClientRect());
    return own.top >= pane.top && own.bottom <= pane.bottom;
  });
}

describe.skipIf(!hasChromium)('in Chromium', () => {
  test('a conversation is drawn safely, is followed, and keeps the place of its reader', SLOW, async ({ machine }) => {
    const prompt = `\`\`\`js let a = \`b\`\n**${MARKUP}**`;
    const session = claudeSession(machine, {
      cwd: 'src/<b>bold',
      title: '<i>Escape</i> the comments',
      branch: '<u>main</u>',
      records: (make) => [
        ...Array.from({ length: 400 }, (_, at) => make.user(at === 200 ? 'A walrus' : `Prompt ${at}`, TYPED)),
        make.user(prompt, TYPED),
        make.tool('Edit', { file_path: 'a.ts', old_string: 'one\ntwo', new_string: `one\n${MARKUP}` }),
        make.result(`</pre>${MARKUP}`),
        make.reply(
          `**Bold** ${MARKUP} ![far](http://far.example/a.png) [x](javascript:alert(1))\n\`\`\`html\n${MARKUP}\n\`\`\``,
        ),
      ],
    });
    const agent = await startClaude(machine, session);
    const say = (...texts) =>
      append(
        session.path,
        texts.map((text) => claudeRecords(session).reply(text)),
      );
    const tab = await openPage(machine, DESKTOP);
    const { page, texts, press } = tab;
    const message = (text) => page.locator('.message').getByText(text, { exact: true });
    const comesInView = (text) => eventually(() => isInView(message(text))).toBe(true);

    await tab.failOnce('**/transcript*');
    await tab.follow('Escape');
    await comesInView('Bold');
    expect(page.url().replace(/#.*/, '')).toBe(tab.home);
    expect(await page.locator('.prompt .step').last().textContent()).toBe(prompt);
    await texts('.diff > *').toEqual([' one\n', '-two\n', `+${MARKUP}\n`]);
    await texts('.reply :is(strong, a, pre)').toEqual(['Bold', 'http://far.example/a.png', MARKUP]);
    expect(await page.locator('main :is(img, script, u, [href="#x"]), h1 *').count()).toBe(0);
    await texts('footer').toEqual([expect.stringContaining('--control')]);

    // Two steps in one second, and one failed request.
    await tab.failOnce('**/transcript*');
    say('First');
    await comesInView('First');
    say('Second');
    await comesInView('Second');

    // An open fold and the focus outlast news, which is marked while it is out of sight.
    await page.locator('summary').press('Enter');
    await page.locator('.conversation > .pane').evaluate((pane) => pane.scrollBy(0, -300));
    await texts('.jumps').toEqual(['Go to the end']);
    say('Third', 'Fourth');
    await texts('.jumps').toEqual(['2 new']);
    await texts('details[open]:has(:focus) pre').toEqual([`</pre>${MARKUP}`]);
    expect(await isInView(message('Fourth'))).toBe(false);
    await press('2 new');
    await comesInView('Fourth');
    say('Fifth');
    await comesInView('Fifth');

    await page.getByRole('button', { name: 'Show earlier' }).scrollIntoViewIfNeeded();
    const { y } = await message('Prompt 380').boundingBox();
    await press('Show earlier');
    await message('Prompt 100').waitFor();
    expect(Math.abs((await message('Prompt 380').boundingBox()).y - y)).toBeLessThan(2);
    await press('Go to the start');
    await comesInView('Fix the build');
    await press('Go to the end');
    await comesInView('Fifth');

    // A hit opens at its place, and its badge follows its agent.
    await tab.failOnce('**/api/search*');
    await page.keyboard.press('/');
    await page.keyboard.type('walrus');
    await texts('.snippet mark').toEqual(['walrus']);
    await page.locator('.session').click();
    await eventually(() => isInView(page.locator('.hit mark'))).toBe(true);
    await texts('.session .badge').toEqual(['idle']);
    await machine.signal(agent.pid);
    await texts('.session .badge').toEqual([]);

    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await texts('.resume code').toEqual([(await machine.json('show', session.id)).resume_command]);
    await press('Copy');
    await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toContain('claude --resume');
    await press('Details');
    const name = 'Reset password: production flow';
    await page.getByLabel('Name').fill(name);
    await press('Rename');
    await texts('.title').toEqual([name, name]);
    expect(await page.getByLabel('Name').inputValue()).toBe(name);
    const [download] = await Promise.all([page.waitForEvent('download'), press('Export HTML')]);
    expect(download.suggestedFilename()).toBe(`claude-${session.id.slice(0, 8)}.html`);

    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(255, 255, 255)');
    expect([tab.faults, tab.requests.filter((address) => !address.startsWith(tab.home))]).toEqual([[], []]);
  });

  test('a store that is rewritten is read again, and an agent never mixes its sessions', SLOW, async ({ machine }) => {
    const { id, path } = opencodeSession(machine, { generation: 2 });
    const tab = await openPage(machine, PHONE, `#/sessions/opencode:${id}`);
    const { page, texts } = tab;
    const change = (sql, prompts = []) =>
      withSqlite(path, (database) => {
        const time = Date.now();
        database.exec(`${sql}; UPDATE session_v2 SET time_updated = ${time}`);
        for (const [at, text] of prompts.entries()) {
          const data = JSON.stringify({ time: { created: time }, text });
          const row = { id: `msg_${text}`, session_id: id, type: 'user', seq: 3 + at, time_created: time, data };
          insert(database, 'session_message', row);
        }
      });
    const shows = (...later) => texts('.step, .break').toEqual(['Fix the build', 'It builds now.', ...later]);
    const numbered = (word) => [1, 2, 3, 4, 5, 6].map((number) => word + number);
    await shows();
    change('', numbered('Undone'));
    await shows(...numbered('Undone'));
    change(`ALTER TABLE session_v2 ADD revert TEXT; UPDATE session_v2 SET revert = '{"messageID":"msg_Undone1"}'`);
    await shows(...numbered('Undone'), 'A rewind withdrew the last 6 turns');
    change('DELETE FROM session_message WHERE seq > 2; UPDATE session_v2 SET revert = NULL', numbered('Instead'));
    await shows(...numbered('Instead'));

    const { pid } = await startAgent(machine, 'claude');
    await page.goto(`${tab.home}#/inbox`);
    await tab.follow('No conversation yet');
    await tab.press('Details');
    await texts('.summary > .quiet').toEqual(['It cannot be resumed: it has no conversation yet.']);
    await tab.press('Conversation');
    await registerClaude(machine, pid, claudeSession(machine, { prompt: 'One', reply: 'To one' }));
    await texts('h1, .step').toEqual(['One', 'One', 'To one']);
    await registerClaude(machine, pid, claudeSession(machine, { prompt: 'Two', reply: 'To two' }));
    await page.getByRole('link', { name: 'another session' }).waitFor();
    await texts('h1, .step').toEqual(['One', 'One', 'To one']);
    await tab.follow('another session');
    await texts('h1, .step').toEqual(['Two', 'Two', 'To two']);
    expect(tab.faults).toEqual([]);
  });

  test('sessions are filtered and searched, and usage and the log are within reach', SLOW, async ({ machine }) => {
    const tab = await openPage(machine, { ...DESKTOP, colorScheme: 'dark' });
    const { page, texts, press } = tab;
    await texts('.hint').toEqual([expect.stringMatching(/^No sessions yet.*claude~\/\.claude \(absent\)/)]);

    await machine.sh('git init -q src/shop');
    const older = claudeSession(machine, { prompt: 'Migrate orders', model: 'homemade', at: Date.now() - 2 * DAY });
    const newer = claudeSession(machine, { prompt: 'Push with --force', cwd: 'src/shop', at: Date.now() });
    const rate_limits = { primary: { used_percent: 42, window_minutes: 300 } };
    const records = (make) => [make.event('token_count', { rate_limits })];
    codexSession(machine, { prompt: 'Tidy the logs', at: Date.now() - 5 * DAY, records });
    const [agent] = [await startClaude(machine, older), await startClaude(machine, newer)];
    await texts('.title').toEqual(['Push with --force', 'Migrate orders', 'Tidy the logs']);
    await texts('.numbers').toEqual(['0% ctx<$0.01', 'no price', expect.stringContaining('<$0.01')]);

    // A row that moves keeps the focus. It does not move during a press.
    const row = page.getByRole('link', { name: 'Migrate orders' });
    await row.focus();
    await registerClaude(machine, agent.pid, older, { status: 'waiting' });
    await texts('.rows > :nth-child(2):focus .title').toEqual(['Migrate orders']);
    await row.hover();
    await page.mouse.down();
    await registerClaude(machine, agent.pid, older);
    await texts('#counts').toEqual(['2 idle']);
    await page.mouse.up();
    await texts('h1').toEqual(['Migrate orders']);

    const titles = () => texts('.session .title');
    const filter = (name, value) => page.getByRole('combobox', { name }).selectOption(value);
    await page.reload();
    await filter('Agent', 'codex');
    await titles().toEqual(['Tidy the logs']);
    await filter('Status', 'running');
    await page.reload();
    await press('Clear the filters');
    await filter('Repository', newer.cwd);
    await titles().toEqual(['Push with --force']);
    await filter('Repository', '');

    const box = page.getByRole('searchbox');
    for (const [words, found] of [
      ['~/src/shop', 'Push with --force'],
      [older.id.slice(0, 8), 'Migrate orders'],
      ['shop', 'Push with --force'],
      ['tidy lgos', 'Tidy the logs'],
    ]) {
      await box.fill(words);
      await titles().toEqual([found]);
    }
    await page.reload();
    await titles().toEqual(['Tidy the logs']);
    await texts('.list .hint').toEqual([expect.stringContaining('lgos')]);
    expect(await box.inputValue()).toBe('tidy lgos');
    await box.fill('--force');
    await press('Search for "--force"');
    await titles().toEqual(['Push with --force']);

    await page.setViewportSize({ width: 320, height: 640 });
    expect(await tab.overflowing()).toEqual([]);
    await page.goto(`${tab.home}#/log`);
    await texts('.logged li').toEqual(['Push with --force']);
    expect(await tab.overflowing()).toEqual([]);

    await tab.follow('Usage');
    await texts('.totals > :first-child dd').toEqual(['<$0.01+']);
    await texts('.quiet').toContainEqual(expect.stringContaining('no price for homemade, so a sum with +'));
    await texts('.quota > .heading').toEqual(['codex 5h 42%']);
    for (const _ of [1, 2]) await page.getByRole('slider').press('ArrowLeft');
    await texts('.readout').toEqual([expect.stringMatching(/: no price, 370 tokens$/)]);
    machine.write('.config/agentps/config.toml', '[prices.homemade]\ninput = 10000\noutput = 10000\n');
    await texts('.totals > :first-child dd').toEqual(['$3.70']);
    await texts('.readout').toEqual([expect.stringMatching(/: \$3.70, 370 tokens$/)]);
    await press('Repository');
    await texts('td:first-child').toEqual(['Outside any repository', '~/src/shop']);
    expect([await tab.overflowing(), tab.faults]).toEqual([[], []]);
  });
});
