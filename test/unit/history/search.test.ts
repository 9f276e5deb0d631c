import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { found, INDEX, toolUse } from '../../support/history.ts';
import {
  claudeRecords,
  claudeSession,
  codexSession,
  geminiSession,
  jsonLines,
  opencodeSession,
} from '../../support/stores.ts';

test('prefixes, phrases, exclusions, punctuation and CJK, across agents', async ({ machine }) => {
  const names = {
    [claudeSession(machine, { reply: 'The connection refused us in src/x.ts, by foo-bar.' }).id]: 'claude',
    [codexSession(machine, { reply: 'Redis refused a connection: foo bar, src x ts' }).id]: 'codex',
    [geminiSession(machine, { reply: '数据库迁移失败了, at the café' }).id]: 'gemini',
    [opencodeSession(machine, { reply: 'Call a.b(NEAR) => "done"*' }).id]: 'opencode',
  };
  const expected = {
    'CONNECT refus': ['claude', 'codex'],
    '"connection refused"': ['claude'],
    '"connect"': [],
    'refused -redis': ['claude'],
    'foo-bar src/x.ts': ['claude'],
    '迁移 cafe': ['gemini'],
    移迁: [],
    'a.b(NEAR) => done"*': ['opencode'],
  };
  for (const [query, agents] of Object.entries(expected))
    expect((await found(machine, query)).map((id) => names[id]).sort(), query).toEqual(agents);
  expect(await machine.json('search', '--agent', 'codex', 'refused')).toMatchObject([{ agent: 'codex' }]);
  expect(await machine.agentps('search', '--', '-redis')).toMatchObject({ status: 2 });
});

test('it covers what was said and done, and not output, boilerplate or secrets', async ({ machine }) => {
  const session = claudeSession(machine, {
    title: 'Kestrel',
    reply: `${'A long reply. '.repeat(20_000)} heron, with password=Zq7hunter2`,
    records: (make) => [
      ...toolUse(make, 'Bash', { command: 'make plover' }, 'unwantedoutput'),
      ...toolUse(
        make,
        'Read',
        { file_path: '/srv/avocet.txt' },
        `No curlew ${'. '.repeat(900)} unwantedmiddle ${'. '.repeat(900)}`,
        true,
      ),
      make.user('<system-reminder>unwantedreminder</system-reminder>'),
    ],
  });
  const delegated = claudeRecords(session).reply('A dunlin', { isSidechain: true });
  machine.write(session.path.replace('.jsonl', '/subagents/agent-a1.jsonl'), jsonLines([delegated]));
  expect(await found(machine, 'kestrel heron plover avocet curlew dunlin')).toEqual([session.id]);
  expect(machine.read(INDEX)).not.toMatch(/unwanted|Zq7/i);
});

test('--file finds who wrote a file, and not who read it or failed to write it', async ({ machine }) => {
  const using = (name, failed) => ({
    records: (make) => toolUse(make, name, { file_path: 'lib/db.ts' }, 'text', failed),
  });
  const claude = claudeSession(machine, using('Edit'));
  claudeSession(machine, using('Read'));
  claudeSession(machine, using('Write', true));
  const changes = { [machine.path('src/other/lib/db.ts')]: {} };
  const codex = codexSession(machine, { cwd: 'src/other', records: ({ item }) => [item('FileChange', { changes })] });

  expect(await found(machine, '--file', 'lib/db.ts', { cwd: 'src/app' })).toEqual([claude.id]);
  expect((await found(machine, '--file', 'db.ts')).sort()).toEqual([claude.id, codex.id].sort());
  expect(await found(machine, '--file', '~/src/other')).toEqual([codex.id]);
});
