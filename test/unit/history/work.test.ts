// `log`, `blame` and overlaps: what sessions wrote and committed.
import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { Deeds } from '../../../src/model/deeds.ts';
import { test } from '../../support/fake-machine.ts';
import { found, repository, toolUse } from '../../support/history.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { append, claudeRecords, claudeSession, DAY, jsonLines, MINUTE } from '../../support/stores.ts';

const write = (make, file_path, ...result) => toolUse(make, 'Write', { file_path }, ...result);
const run = (make, command, ...result) => toolUse(make, 'Bash', { command }, ...result);
const blamed = async (machine, ...args) =>
  (await machine.json('blame', ...args)).map(({ session, prompt }) => [session, prompt]);

test.for([
  ['git commit -m "Fix it"', '[main abc1234] Fix it\n 1 file changed', ['abc1234 Fix it']],
  [
    "cd x && git add -A && git -C . commit -am 'Fix it' && git push",
    '[main (root-commit) abc1234] Fix it\nerror: failed',
    ['abc1234 Fix it'],
    true,
  ],
  [
    'git commit -m "$(cat <<\'EOF\'\nFix "it"; all\n\nWhy.\nEOF\n)"',
    '[a/b abc1234] Fix "it"; all',
    ['abc1234 Fix "it"; all'],
  ],
  ["git commit -q -F - <<'EOF'\nFix it\nEOF", '', ['null Fix it']],
  [
    'git commit -qm "Fix it" && git log --oneline -2',
    'abc1234 (HEAD -> main) Fix it\n1234567 Older',
    ['abc1234 Fix it'],
  ],
  ['git commit --amend --no-edit', '[detached HEAD abc1234] Fix it', ['abc1234 Fix it']],
  ['cat old.log; git commit -m Fix', '[main 1234567] Older\n[main abc1234] Fix', ['abc1234 Fix']],
  ['git commit -m Fix || cat old.log', 'nothing to commit, working tree clean\n[main 1234567] Older', []],
  ['git commit -m Fix', 'pre-commit failed', [], true],
  ['git commit --dry-run -m Fix', 'On branch main', []],
  ['git log --oneline', 'abc1234 Fix it', []],
  ['grep "; git commit -m x" old.log', '[main abc1234] x', []],
  ["cat > notes.sh <<'EOF'\ngit commit -m x\nEOF", '', []],
])('the commits of: %s', ([subject, text, expected, failed = false]) => {
  const deeds = new Deeds(null);
  deeds.note({ type: 'tool', call: '1', name: 'Bash', activity: 'running', subject });
  deeds.note({ type: 'result', call: '1', text, failed });
  expect(deeds.done.flatMap(({ commits }) => commits.map(({ hash, subject }) => `${hash} ${subject}`))).toEqual(
    expected,
  );
});

test('a write counts once it has a good result, also where that comes in a later reading', async ({ machine }) => {
  const session = claudeSession(machine, { records: (make) => write(make, 'refused.ts', 'No', true) });
  const [call, result] = write(claudeRecords(session), 'late.ts');
  append(session.path, [call]);
  const seen = async () => [
    await found(machine, '--file', session.cwd),
    (await machine.json('show', session.id)).last_file_written,
  ];
  expect(await seen()).toEqual([[], null]);
  append(session.path, [result]);
  expect(await seen()).toEqual([[session.id], `${session.cwd}/late.ts`]);
});

test('log tells each day and repository, with worktrees joined and a sub-agent counted for its parent', async ({
  machine,
}) => {
  const shop = repository(machine, 'src/shop', { 'src/shop-tax': 'tax' });
  const at = Date.now() - MINUTE;
  const first = claudeSession(machine, {
    ...{ at, cwd: 'src/shop-tax', branch: 'tax', prompt: 'Add\nthe tax', title: 'Tax' },
    records: (make) => [...write(make, 'lib/tax.ts'), ...run(make, 'git commit -m "Add tax"', '[tax abc1234] Add tax')],
  });
  const helper = claudeRecords({ ...first, at });
  machine.write(
    first.path.replace('.jsonl', '/subagents/agent-a1.jsonl'),
    jsonLines([helper.user('Delegated'), ...write(helper, 'rates.ts')]),
  );
  claudeSession(machine, { at: at + 1, cwd: 'src/shop', prompt: 'Just look' });
  claudeSession(machine, { at: Date.now() - 3 * DAY, cwd: 'src/shop', prompt: 'Long ago' });

  const log = await machine.json('log');
  const commits = [{ hash: 'abc1234', branch: 'tax', subject: 'Add tax' }];
  expect(log).toMatchObject([
    {
      repo: shop,
      sessions: [
        { session: first.id, prompts: [{ text: 'Add\nthe tax' }], commits },
        { prompts: [{ text: 'Just look' }], files: [] },
      ],
    },
  ]);
  expect(log[0].sessions[0].files.sort()).toEqual(['lib/tax.ts', 'rates.ts']);
  expect(log[0].cost_usd).toBe((await machine.json('usage', '--since', 'yesterday')).total.cost_usd);
  expect((await machine.agentps('log')).stdout).toMatch(
    /^## \w+day \S+\n\n### ~\/src\/shop \(\S+\)\n\n- Tax \(claude \w{8}, tax, \S+\)\n {2}- Asked: Add the tax\n {2}- Wrote: .*\n {2}- Committed: abc1234 Add tax\n/,
  );
  expect(await machine.json('log', '--since', '7d')).toHaveLength(2);
  expect(await blamed(machine, `${shop}/rates.ts`)).toEqual([[first.id, 'Add\nthe tax']]);
  expect((await machine.agentps('log', '--branch', 'tux')).stderr).toContain('on the branch "tux"');
});

test('blame finds a file in any worktree, removed ones too, and in no other repository', async ({ machine }) => {
  const shop = repository(machine, 'src/shop', { 'src/old': 'old' });
  repository(machine, 'src/other');
  machine.write('src/shop/lib/tax.ts', '');
  const writer = (cwd, prompt, path = 'lib/tax.ts') =>
    claudeSession(machine, { cwd, records: (make) => [make.user(prompt), ...write(make, path), make.user('Thanks')] });
  const [older, newer] = [writer('src/old/lib', 'In a worktree', 'tax.ts'), writer('src/shop', 'At home')];
  writer('src/other', 'Elsewhere');
  writer('src/shop/docs', 'Deeper');
  await machine.json('list');
  for (const path of ['src/old', 'src/shop/.git/worktrees']) rmSync(machine.path(path), { recursive: true });

  expect(await blamed(machine, 'lib/tax.ts', { cwd: shop })).toEqual([
    [newer.id, 'At home'],
    [older.id, 'In a worktree'],
  ]);
  expect(await machine.agentps('blame', 'nothing.ts')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no file or commit'),
  });
});

test('a commit is credited to who made it, and not to a fork or to who printed it', async ({ machine }) => {
  const maker = claudeSession(machine, {
    prompt: 'Commit it',
    records: (make) => [...write(make, 'a.ts'), ...run(make, 'git commit -m Done', '[main abc1234] Done')],
  });
  claudeSession(machine, { records: (make) => run(make, 'git show abc1234 | cat build.log', '[main abc1234] Done') });
  const fork = { ...maker, id: '00000000-0000-4000-8000-000000000000' };
  const path = machine.write(
    maker.path.replace(maker.id, fork.id),
    machine.read(maker.path).replaceAll(maker.id, fork.id),
  );
  const make = claudeRecords(fork);
  append(path, [make.user('Go on'), ...write(make, 'b.ts')]);

  const full = `abc1234${'0'.repeat(33)}`;
  for (const target of ['abc12', full, `${maker.cwd}/a.ts`])
    expect(await blamed(machine, target)).toEqual([[maker.id, 'Commit it']]);
  expect(await blamed(machine, `${maker.cwd}/b.ts`)).toEqual([[fork.id, 'Go on']]);
  // What it copied is an hour old, and so may be of another day.
  const days = (await machine.json('log', fork.id)).flatMap(({ sessions }) => sessions);
  const all = (key) => days.flatMap((day) => day[key]);
  expect(['prompts', 'files', 'commits'].map(all)).toMatchObject([[{ text: 'Go on' }], ['b.ts'], []]);
  expect(await found(machine, full)).toContain(maker.id);
  await machine.agentps('delete', maker.id, '-y');
  expect(await blamed(machine, `${maker.cwd}/b.ts`)).toHaveLength(1);
});

test('running sessions that wrote one file of a repository are told of each other', async ({ machine }) => {
  repository(machine, 'src/shop', { 'src/tax': 'tax' });
  repository(machine, 'src/other');
  const writer = (cwd) =>
    claudeSession(machine, { cwd, records: (make) => [...write(make, 'cart.ts'), ...write(make, '/tmp/notes')] });
  const [one, two, elsewhere] = ['src/shop', 'src/tax', 'src/other', 'src/shop'].map(writer);
  for (const session of [one, two, elsewhere]) await startClaude(machine, session);

  expect((await machine.json('show', one.id)).overlaps).toMatchObject([{ session: two.id, files: ['cart.ts'] }]);
  expect((await machine.json('show', elsewhere.id)).overlaps).toEqual([]);
  const told = `claude ${one.id.slice(0, 8)} also wrote cart.ts`;
  for (const command of ['show', 'log']) expect((await machine.agentps(command, two.id)).stdout).toContain(told);
});
