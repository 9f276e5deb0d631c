// The real Claude, from the web page on a phone.
import { expect, test } from 'vitest';
import { hasChromium, openTab, PHONE, startBrowser } from '../../e2e/serve/browser.ts';
import { startServer } from '../../e2e/serve/server.ts';
import { CLAUDE } from '../support/claude.ts';
import { useDesk } from '../support/desk.ts';
import { Driven } from '../support/typing.ts';

const desk = useDesk(CLAUDE);

test.skipIf(!hasChromium)('the page sends a prompt, answers its question, and shows the reply', async () => {
  const agent = await Driven.start(desk, 'driven');
  const [{ url, job }, browser] = await Promise.all([
    startServer(desk.machine, '--control'),
    startBrowser(desk.machine),
  ]);
  const { page, texts, press, follow, faults } = await openTab(await browser.newContext(PHONE), url);
  const prompt = 'topic-page run: touch from-the-page';

  await follow('No conversation yet');
  await page.getByRole('textbox', { name: 'Prompt' }).fill(prompt);
  await press('Send');
  await texts('.prompt .step').toEqual([prompt]);

  await follow('Back');
  await texts('.asked').toEqual(['touch from-the-page\n']);
  expect(agent.made('from-the-page')).toBe(false);
  await press('Yes');
  await texts('.says').toEqual(['Answer to topic-page.']);
  expect(agent.made('from-the-page')).toBe(true);
  expect(job.stderr).toMatch(
    / send claude \w+ done "topic-page.*\n.* answer 1 claude \w+ done "touch from-the-page"\n$/,
  );
  expect(faults).toEqual([]);
});
