import markdownIt from 'markdown-it';
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { repository, toolUse } from '../../support/history.ts';
import { claudeSession, codexSession } from '../../support/stores.ts';

const MARKUP = '</details><script>alert(1)</script> ![x](https://example.org/x.png)';
const tagsOf = (html) => new Set(html.match(/(?<=<)[a-z]\w*/g));

test('both documents have the facts and folded tools, and no markup or secret of the conversation', async ({
  machine,
}) => {
  repository(machine, 'src/app');
  const { id } = claudeSession(machine, {
    ...{ title: `Tax ${MARKUP}`, branch: 'tax', prompt: `${MARKUP} password=hunter22`, reply: `**Done** ${MARKUP}` },
    records: (make) => [
      ...toolUse(make, `Bash${MARKUP}`, { command: MARKUP }, `\`\`\`\n${MARKUP}`),
      make.reply('```\nleft open'),
      make.reply('The *end*'),
    ],
  });
  const markdown = (await machine.agentps('export', id)).stdout;
  await machine.agentps('export', id, '-o', 'chat.html');
  for (const html of [markdownIt({ html: true }).render(markdown), machine.read('chat.html')]) {
    for (const part of [
      'claude',
      '~/src/app',
      'tax',
      '$0.01',
      '<summary>1 tool call',
      '&lt;script&gt;',
      '<em>end</em>',
    ])
      expect(html).toContain(part);
    expect(['script', 'img', 'a', 'link'].filter((tag) => tagsOf(html).has(tag))).toEqual([]);
    expect(html.match(/<\/details>/g)).toHaveLength(1);
    expect(html).not.toContain('hunter22');
  }
});

test('a turn that was taken back is left out', async ({ machine }) => {
  const { id } = codexSession(machine, {
    records: ({ user, reply, event }) => [
      user('Drop it all'),
      reply('Dropped'),
      event('thread_rolled_back', { num_turns: 1 }),
      user('Keep it'),
    ],
  });
  const { document } = await machine.json('export', id);
  expect(['Fix the build', 'Drop', 'Left out: 1 turn', 'Keep it'].map((text) => document.includes(text))).toEqual([
    true,
    false,
    true,
    true,
  ]);
});

test('it never writes over a conversation, and names a place that it cannot write to', async ({ machine }) => {
  const [{ id }, other] = [claudeSession(machine), claudeSession(machine)];
  const before = machine.read(other.path);
  expect(await machine.agentps('export', id, '-o', other.path)).toMatchObject({ status: 1 });
  expect(machine.read(other.path)).toBe(before);
  expect((await machine.agentps('export', id, '-o', 'nowhere/chat.md')).stderr).toMatch(
    /cannot write \S+nowhere\/chat.md: no such file/,
  );
});
