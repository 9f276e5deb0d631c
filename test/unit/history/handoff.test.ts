import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { handoffDocument } from '../../../src/queries/handoff.ts';
import { contentsOf } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { toolUse } from '../../support/history.ts';
import { installRecorder } from '../../support/stand-ins.ts';
import { claudeSession, codexSession } from '../../support/stores.ts';

const long = (label) => `${label} begins. ${'And so on. '.repeat(50)}${label} ends.`;

test('the document names its source and the work, then gives the conversation in tiers', async ({ machine }) => {
  const session = claudeSession(machine, {
    prompt: 'Move the shop, with password=Zq7hunter2',
    records: (make) => [
      ...toolUse(make, 'Edit', { file_path: 'db.ts' }),
      ...Array.from({ length: 40 }, (_, at) => make.reply(long(`Reply ${at}`))),
      ...toolUse(make, 'Bash', { command: 'make check' }, long('Output')),
    ],
  });
  machine.write('.config/agentps/config.toml', '[handoff]\nbudget = 6000');
  const { stdout, stderr } = await machine.agentps('handoff', session.id);
  expect(stdout.length).toSatisfy((length) => length > 5500 && length <= 6000);
  expect(stderr).toMatch(/about 1,\d{3} tokens/);
  const facts = [
    '# Imported session',
    'Agent: claude',
    session.id,
    session.path,
    `Directory: ${session.cwd}`,
    'Branch: main',
    'claude-sonnet-4-5',
  ];
  const sections = [
    'objective\n\nMove the shop, with password=[redacted]\n',
    `touched\n\n- ${session.cwd}/db.ts\n`,
    'run\n\n- make check\n',
  ];
  for (const part of [...facts, ...sections, long('Reply 38'), long('Reply 39'), 'Output: Output begins.'])
    expect(stdout).toContain(part);
  expect(stdout).not.toContain(long('Output'));

  const [whole, condensed] = [/^### /gm, /^Assistant, condensed: /gm].map((mark) => stdout.match(mark).length);
  expect(stdout).toContain(`(${42 - whole - condensed} earlier messages dropped)`);
  expect(stdout.lastIndexOf('condensed: ')).toBeLessThan(stdout.indexOf('### '));
  expect(await machine.json('handoff', session.id, '--budget', '6000')).toMatchObject({ document: stdout });
  expect(await machine.agentps('handoff', session.id, '--budget', '10')).toMatchObject({ status: 2, stdout: '' });
});

test('a last message too long for any budget does not push out the objective', async ({ machine }) => {
  const { id } = codexSession(machine, { reply: `First. ${'More. '.repeat(10_000)}Last.` });
  const { document } = await machine.json('handoff', id);
  expect(document.length).toSatisfy((length) => length > 39_000 && length <= 40_000);
  expect(document).toMatch(/objective\n\nFix the build\n.*\nFirst\. .* Last\.\n$/s);
});

test('--to starts the agent in the directory, with the document in a private file', async ({ machine }) => {
  const session = claudeSession(machine);
  codexSession(machine);
  const calls = installRecorder(machine, 'codex', () => ({ status: 7 }));
  const stores = () => ['.claude', '.codex'].map((store) => contentsOf(machine, store));
  const before = stores();
  expect(await machine.agentps('handoff', session.id, '--to', 'codex')).toMatchObject({ status: 7 });

  const [{ args, cwd, env }] = calls();
  expect(cwd).toBe(session.cwd);
  expect(JSON.stringify([args, env])).not.toContain('Fix the build');
  const [file] = /\S+handoff\.md/.exec(args.at(-1));
  expect(machine.read(file)).toContain('It builds now.');
  expect([file, dirname(file)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  expect(stores()).toEqual(before);
});

const text = fc
  .tuple(
    fc.array(fc.constantFrom('word', ' ', '\n', '迁', '😀', '#', '-'), { maxLength: 8 }),
    fc.oneof(fc.nat(5), fc.nat(800)),
  )
  .map(([pieces, times]) => `<${pieces.join('').repeat(times)}>`);
const message = fc.record({ type: fc.constantFrom('prompt', 'reply'), text });
const work = fc.oneof(
  fc.record({
    type: fc.constant('tool'),
    name: text,
    activity: fc.constantFrom('running', 'writing'),
    subject: text,
    paths: fc.array(text, { maxLength: 2 }),
  }),
  fc.record({ type: fc.constant('result'), text, failed: fc.boolean() }),
);
const rewind = fc.record({ type: fc.constant('rewind'), prompts: fc.nat(2) });
const earlier = fc.array(fc.oneof(message, message, work, work, rewind), { maxLength: 80, size: 'max' });
const budget = fc.oneof(fc.integer({ min: 500, max: 2000 }), fc.integer({ min: 500, max: 50_000 }));

test('any handoff fits its budget and keeps its last message', () => {
  const property = fc.property(earlier, message, fc.array(work), text, budget, (before, last, after, cwd, budget) => {
    const instance = { name: 'agent', handler: { events: () => [...before, last, ...after] } };
    const document = handoffDocument(
      { row: { instance, id: 'id', cwd, session: { source: { path: '/file' } } } },
      budget,
    );
    expect(document.length).toBeLessThanOrEqual(budget);
    expect(document.isWellFormed()).toBe(true);
    // The heading may take half of the budget. A message that does not fit beside it keeps both its ends.
    const kept = last.text.length < budget / 2 - 90 ? [last.text] : [last.text.slice(0, 60), last.text.slice(-60)];
    const ending = document.split(/\n### (?:User|Assistant)\n/).at(-1);
    for (const part of kept) expect(ending).toContain(part);
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});
