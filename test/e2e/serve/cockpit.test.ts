// Answering and prompting from the page, in a real browser, with stand-ins in real tmux panes.
import { describe, expect } from 'vitest';
import { eventually, hasTmux } from '../../support/machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';
import { DESKTOP, hasChromium, openTab, PHONE, startBrowser } from './browser.ts';
import { startFleet } from './fleet.ts';
import { startServer, test } from './server.ts';

const SLOW = { timeout: 180_000 };
const cardOf = (page, name) => page.getByRole('article', { name });
const yesOf = (card) => card.getByRole('button', { name: 'Yes', exact: true });

/** The server carries out the next such request, and its answer never arrives. */
const loseNextAnswer = (page, pattern) =>
  page.evaluate((pattern) => {
    const { fetch } = window;
    window.fetch = async (route, init) => {
      const response = await fetch(route, init);
      if (!route.endsWith(pattern)) return response;
      window.fetch = fetch;
      throw new TypeError('Failed to fetch');
    };
  }, pattern);

const INBOX = '**/api/inbox*';

/** From now on, the page is told that nothing is new. */
const holdNews = (page) =>
  new Promise((resolve) =>
    page.route(INBOX, (route) => {
      resolve();
      setTimeout(() => route.fulfill({ status: 204 }).catch(() => {}), 200);
    }),
  );

describe.skipIf(!hasChromium || !hasTmux)('in Chromium', () => {
  test(
    'on a phone, the inbox has every agent, and no card moves or changes under a finger',
    SLOW,
    async ({ machine }) => {
      const start = await startFleet(machine);
      await machine.sh('git init -q -b topic src/shop');
      const [first, second] = [await start({ title: 'First', cwd: 'src/shop' }), await start({ title: 'Second' })];
      const command = `make <b>all</b> ${'--long-option '.repeat(6)}\nrm -r build`;
      await first.does({ asks: command });
      await second.does({ asks: 'make two' });
      await (await start({ title: 'Busy', reply: 'On it.' })).does({ status: 'busy' });
      await (await start({ title: 'Finished' })).does({ says: '**All** done.' });
      const records = (make) => [make.reply('API Error: 529', { isApiErrorMessage: true })];
      await startClaude(machine, claudeSession(machine, { title: 'Broken', records }));
      const [{ url }, browser] = await Promise.all([startServer(machine, '--control'), startBrowser(machine)]);
      const tab = await openTab(await browser.newContext({ ...PHONE, colorScheme: 'dark' }), url);
      const { page, texts, press } = tab;
      const [one, two] = [cardOf(page, 'First'), cardOf(page, 'Second')];

      await texts('.asked').toEqual([`${command}\n`, 'make two\n']);
      await texts('.card:first-of-type :is(.about, h3)').toEqual([
        'claudeshoptopic',
        expect.stringMatching(/^Asks to use Bashwaiting \d+s$/),
      ]);
      await texts('.card:first-of-type fieldset button').toEqual(["Yes, and don't ask again"]);
      await texts('.rows :is(h2, .says)').toEqual([
        'Failed',
        'API Error: 529',
        'Done',
        'All done.',
        'Working',
        'On it.',
      ]);
      expect(await page.title()).toBe('(2) agentps');
      expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(20, 23, 28)');
      expect(await tab.overflowing()).toEqual([]);

      // The finger is down on "Yes" as the question changes.
      await yesOf(two).hover();
      await eventually(() => yesOf(two).isEnabled()).toBe(true);
      const place = await yesOf(two).boundingBox();
      await page.mouse.down();
      await Promise.all([first.does(), second.does({ asks: 'rm -r src' })]);
      await texts('.ending p').toEqual(['This is no longer asked.', 'The question has changed.']);
      await texts('.asked').toEqual([`${command}\n`, 'make two\n']);
      expect(await yesOf(two).boundingBox()).toEqual(place);
      await page.mouse.up();
      await eventually(() => one.count()).toBe(0);

      // A press in the same instant as the new question appears is not meant for it.
      await two.getByRole('button', { name: 'Read the new question' }).evaluate(async (button) => {
        button.click();
        await new Promise(requestAnimationFrame);
        document.querySelector('.yes').click();
      });
      await texts('.asked').toEqual(['rm -r src\n']);
      await two.getByRole('button', { name: 'No', exact: true }).tap();
      await texts('.ending p').toEqual(['Answered: No']);
      expect([first.typed(), second.typed()]).toEqual([[], ['3']]);

      // After an answer from here, the next question comes by itself. A lost reply leads to no second key.
      await second.does({ asks: 'make three' });
      await texts('.asked').toEqual(['make three\n']);
      await loseNextAnswer(page, '/answer');
      await press('Yes', two);
      await texts('.report').toEqual([expect.stringContaining('cannot answer twice')]);
      await yesOf(two).dispatchEvent('click');
      await texts('.calm').toEqual(['Nobody is waiting for an answer. ']);
      expect(second.typed()).toEqual(['3', '1']);

      // To open a session is to have seen it.
      await tab.follow('Finished');
      await texts('.detail .badge').toEqual(['idle']);
      expect([await tab.overflowing(), tab.faults]).toEqual([[], []]);
    },
  );

  test('by keyboard, a prompt is sent once, and each refusal is told', SLOW, async ({ machine }) => {
    const agent = await (await startFleet(machine))();
    const outside = claudeSession(machine);
    await startClaude(machine, outside, { entry: { status: 'waiting' } });
    const [{ url }, browser] = await Promise.all([startServer(machine, '--control'), startBrowser(machine)]);
    const tab = await openTab(await browser.newContext(DESKTOP), `${url}#/sessions/claude:${outside.id}`);
    const { page, texts, press } = tab;
    await texts('footer .options').toEqual(['Answer this in its terminal: it has no tmux pane.']);
    await page.goto(page.url().replace(outside.id, agent.id));

    const box = page.getByRole('textbox', { name: 'Prompt' });
    const sending = async (report) => {
      await box.press('Control+Enter');
      await texts('.prompt-box .report').toEqual([expect.stringMatching(report)]);
    };
    await box.fill('/clear');
    await sending('command of its own.*Nothing was typed');
    await box.fill('Now add\na test');
    await agent.does({ draft: 'half a thought' });
    await sending('unsent text.*Nothing was typed');
    await agent.does({ screen: 'Select a model' });
    await sending('a menu may be open');
    await agent.does();
    await agent.tmux.run('copy-mode', '-t', agent.pane);
    await sending('copy mode');
    await agent.tmux.run('copy-mode', '-q', '-t', agent.pane);
    await agent.does({ asks: 'make' });
    await texts('footer .asked').toEqual(['make\n']);
    await sending('Enter would answer');
    expect(agent.typed()).toEqual([]);

    // With news held back, the page believes in a question that is gone, and the server refuses.
    const answering = async (report) => {
      await eventually(() => yesOf(page).isEnabled()).toBe(true);
      await yesOf(page).press('Enter');
      await texts('.card .report').toEqual([expect.stringMatching(report)]);
    };
    await holdNews(page);
    await agent.does({ asks: 'make more' });
    await answering('now asks another question');
    await agent.does();
    await answering('not asking anything');
    await agent.does({ asks: 'make' });
    await page.unroute(INBOX);
    await page.getByRole('button', { name: 'Read the new question' }).press('Enter');
    await eventually(() => yesOf(page).isEnabled()).toBe(true);
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await eventually(agent.typed).toEqual(['1']);

    await press('Interrupt');
    await texts('.prompt-box .report').toEqual(['Interrupted.']);
    await loseNextAnswer(page, '/send');
    await sending('cannot send it twice');
    await page.reload();
    await sending('^Sent');
    await texts('.message .step').toEqual([
      'Fix the build',
      'It builds now.',
      'Now add\na test',
      'Heard 14 characters.',
    ]);
    expect(agent.typed()).toEqual(['1', '\x1b', { text: 'Now add\na test' }, '\r']);
    expect(await box.inputValue()).toBe('');

    await press('Screen');
    await texts('.screen').toEqual([expect.stringContaining('? for shortcuts')]);

    await holdNews(page);
    await machine.signal(agent.pid);
    await box.fill('Too late');
    await sending('is not running');
    await page.unroute(INBOX);
    await texts('footer .typed').toEqual(['It has ended, and this was not sent: Too late']);
    expect(tab.faults).toEqual([]);
  });

  test('a stalled or dropped connection shows, a hidden tab calls, and access lasts', SLOW, async ({ machine }) => {
    const agent = await (await startFleet(machine))({ title: 'Walrus' });
    const flags = ['--port', '7419', '--token-file', 'token'];
    const [{ url, job }, browser] = await Promise.all([
      startServer(machine, ...flags, '--control'),
      startBrowser(machine),
    ]);
    const context = await browser.newContext(PHONE);
    await context.addInitScript(() => {
      window.told = [];
      window.Notification = class extends EventTarget {
        static permission = 'granted';
        static requestPermission = async () => 'granted';
        constructor(title, { body }) {
          super();
          window.told.push([title, body]);
        }
      };
    });
    const tab = await openTab(context, url);
    const { page, texts, press } = tab;
    const title = () => eventually(() => page.title());
    await press('Notify me');

    await tab.setHidden(true);
    await agent.does({ asks: 'make' });
    await title().toBe('(1) agentps');
    expect(await page.evaluate(() => window.told.slice(1))).toEqual([['claude asks: Walrus', 'make']]);
    const icon = await page.evaluate(async () => (await fetch(document.querySelector('[rel=icon]').href)).text());
    expect(icon).toContain('>1</text>');
    await tab.setHidden(false);
    await eventually(() => yesOf(page).isEnabled()).toBe(true);

    const isCutOff = async () => {
      await texts('#connection').toEqual([expect.stringContaining('No connection')]);
      await yesOf(page).dispatchEvent('click');
      expect([await yesOf(page).isEnabled(), await page.title()]).toEqual([false, '(offline) agentps']);
    };
    await machine.signal(job.pid, 'SIGSTOP');
    await isCutOff();
    await machine.signal(job.pid, 'SIGCONT');
    await texts('#counts').toEqual(['1 blocked']);
    await machine.signal(job.pid);
    await isCutOff();

    // With the token file, this tab, a new one and one with an old link all get in. Without --control they only look.
    const again = await startServer(machine, ...flags);
    await texts('.card > .quiet').toEqual([expect.stringContaining('agentps serve --control')]);
    expect(await yesOf(page).isEnabled()).toBe(false);
    for (const address of [new URL('/', url).href, `${url}0`]) {
      const other = await openTab(context, address);
      await other.texts('.asked').toEqual(['make\n']);
      await other.page.close();
    }

    await machine.signal(again.job.pid);
    await again.job.ended;
    const fresh = await startServer(machine, '--port', '7419');
    await texts('main').toEqual([expect.stringMatching(/^This page needs its link/)]);
    await texts('#counts').toEqual(['']);
    await openTab(context, fresh.url);
    await texts('#counts').toEqual(['1 blocked']);
    expect([agent.typed(), tab.faults]).toEqual([[], []]);
  });
});
