// A seeded random walk of actions, most of them killed half-way. No prompt may be lost on the way.
import { expect } from 'vitest';
import { act, contentsOf, faultAt, forkOf } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { append, claudeRecords, claudeSession, codexSession, opencodeSession } from '../../support/stores.ts';

const STEPS = 30;
const PLACES = ['src/app', 'src/shop', 'src/store'];

function randomFrom(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

/** Each with the prompts that it has to show. */
function makeSessions(machine) {
  const at = (hours) => Date.now() - hours * 3_600_000;
  const bulky = (make) => [make.result('output\n'.repeat(700))];
  const claudes = [1, 2].map((n) => claudeSession(machine, { at: at(n), prompt: `Claude ${n}`, records: bulky }));
  machine.write(claudes[0].path.replace('.jsonl', '/tool-results/one.txt'), 'output');
  const base = codexSession(machine, { at: at(4), prompt: 'Base', cwd: 'src/fixed' });
  const fork = forkOf(machine, base, { at: at(3), prompt: 'Fork', cwd: 'src/fixed' });
  return [
    ...claudes.map(({ id }, n) => ({ id, prompts: [`Claude ${n + 1}`], grows: true })),
    { id: base.id, prompts: ['Base'] },
    { id: fork.id, prompts: ['Base', 'Fork'] },
    { id: opencodeSession(machine, { at: at(5), generation: 2, prompt: 'Rows' }).id, prompts: ['Rows'] },
  ];
}

test.for([1, 2, 3])(
  'after walk %i, every transcript is whole or restorable',
  { timeout: 240_000 },
  async (seed, { machine }) => {
    const random = randomFrom(seed);
    const pick = (items) => items[random(items.length)];
    const sessions = makeSessions(machine);
    for (const place of PLACES) machine.mkdir(place);
    const actions = [
      () => ['delete', '--yes', pick(sessions).id],
      () => ['prune', '--yes', pick([...PLACES, 'src/fixed'])],
      () => ['restore', pick(sessions).id],
      () => ['restore', '--yes', '--last'],
      (from = random(3)) => ['mv', '--yes', PLACES[from], PLACES[(from + 1) % 3]],
      () => ['compact', '--yes', '--agent', 'claude', '--min-size', '1k'],
      () => ['pin', pick(sessions).id],
      () => ['unpin', pick(sessions).id],
    ];
    const walked = [];
    for (let step = 0; step < STEPS; step++) {
      const [args, crashAt, talker] = [pick(actions)(), 1 + random(24), pick(sessions)];
      const { signal } = await machine.agentps(...args, faultAt('CRASH_AT', crashAt));
      walked.push(`${args.join(' ')}${signal ? `, killed at ${crashAt}` : ''}`);
      const [row] = talker.grows ? (await machine.json('list')).filter(({ session }) => session === talker.id) : [];
      if (!row) continue;
      talker.prompts.push(`Said after step ${step}`);
      append(row.session_path, [claudeRecords({ id: talker.id, cwd: row.cwd }).user(talker.prompts.at(-1))]);
    }
    const story = walked.join('\n');
    expect(story).toContain('killed');

    // Any action takes back what a crash left half done.
    await act(machine, 'delete', '--orphans');
    const listed = await machine.ids();
    for (const { id } of sessions) if (!listed.includes(id)) await act(machine, 'restore', id);
    for (const { id, prompts } of sessions) {
      const events = await machine.json('show', id, '--transcript');
      expect(
        events.filter(({ type }) => type === 'prompt').map(({ text }) => text),
        story,
      ).toEqual(prompts);
    }
    expect(Object.keys(contentsOf(machine, '.claude')).join(), story).toContain('tool-results/one.txt');
  },
);
