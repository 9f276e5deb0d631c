// One suite for every handler. They share a machine, so that each command is run once for all of them.
import { rmSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BUILT_IN_HANDLERS } from '../../../handlers/index.ts';
import { act, contentsOf } from '../../support/actions.ts';
import { FIXTURES } from '../../support/agents/index.ts';
import { FakeMachine } from '../../support/fake-machine.ts';

const NAMES = BUILT_IN_HANDLERS.map(({ name }) => name);
const WITHOUT_TOKENS = ['crush', 'cursor'];
const AT = Date.UTC(2026, 2, 2, 9, 5);

describe('every handler', () => {
  let machine = null;
  const sessions = {};
  const agentsOf = (rows) => rows.map(({ agent }) => agent).sort();

  beforeAll(() => {
    machine = new FakeMachine();
    for (const name of NAMES) {
      sessions[name] = FIXTURES[name](machine, {
        cwd: `src/${name}`,
        prompt: `Ask ${name}`,
        reply: 'A quince.',
        at: AT,
      });
    }
  });
  afterAll(() => machine.close());

  test('lists its session, and reading changes nothing', async () => {
    const before = contentsOf(machine, '.');
    const { stdout, stderr } = await machine.agentps('list', '--json', {
      env: { XDG_CACHE_HOME: `${machine.root}/cache` },
    });
    rmSync(machine.path('.local/share/agentps/directories.json'));
    expect(stderr).toBe('');
    const rows = Object.fromEntries(JSON.parse(stdout).map((row) => [row.agent, row]));
    for (const [name, { id, cwd }] of Object.entries(sessions)) {
      expect(rows[name], name).toMatchObject({
        session: id,
        cwd,
        title: `Ask ${name}`,
        last_used: AT / 1000,
        live: false,
      });
    }
    expect(contentsOf(machine, '.')).toEqual(before);
  });

  test('is searched by its replies, its commands and the files that it wrote', async () => {
    expect(agentsOf(await machine.json('search', 'quince', '"make check"', '--file', 'notes.md'))).toEqual(
      NAMES.toSorted(),
    );
  });

  test('has tokens, or none where its format has none', async () => {
    const { rows } = await machine.json('usage', '--by', 'agent');
    expect(agentsOf(rows.filter(({ tokens }) => tokens?.output > 0))).toEqual(
      NAMES.filter((name) => !WITHOUT_TOKENS.includes(name)).sort(),
    );
  });

  test.for(NAMES)('keeps the contract, and is shown, resumed and handed off: %s', async (name) => {
    const { id, cwd, path } = sessions[name];
    const [check, shown, handoff] = await Promise.all([
      machine.agentps('doctor', '--check', name),
      machine.json('show', id),
      machine.json('handoff', id),
    ]);
    expect(check.stdout).not.toContain('FAIL');
    expect(check.status).toBe(0);
    expect(shown).toMatchObject({
      user_messages: 1,
      assistant_messages: 1,
      last_file_written: `${cwd}/notes.md`,
      last_tools: [{ activity: 'running', text: 'make check' }, { activity: 'writing' }],
    });
    expect([id, path].some((word) => shown.resume_command.includes(word))).toBe(true);
    expect(handoff.document).toMatch(new RegExp(`Ask ${name}.*A quince\\.`, 's'));
  });

  test('is deleted, and restored to the same bytes and rows', async () => {
    const stores = () => Object.entries(contentsOf(machine, '.')).filter(([name]) => !name.includes('/agentps/'));
    const before = stores();
    expect((await act(machine, 'delete', 'src/')).done).toHaveLength(NAMES.length);
    expect(await machine.ids()).toEqual([]);
    expect(JSON.stringify(stores(), (_, value) => (typeof value === 'bigint' ? 0 : value))).not.toContain('quince');
    expect((await act(machine, 'restore', '--last')).done).toHaveLength(NAMES.length);
    expect(stores()).toEqual(before);
  });
});
