// What has to hold for every agent. Each session's prompts begin with a topic of its own, which ends up in its title:
// a row with the right pane and the right title is a right pairing.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { about } from './desk.ts';

export function everydayUse(desk) {
  const { agent } = desk;
  const terminals = {};
  const rows = {};

  test('a fresh agent is not given the older session of its directory', async () => {
    rows.older = await desk.pastSession('topic-older remember the number 4711');
    terminals.left = await (await desk.terminal('left')).launch();
    if (agent.beginsAtStart) await terminals.left.listed({ session: expect.any(String) });
    terminals.right = await (await desk.terminal('right')).launch();

    for (const terminal of [terminals.left, terminals.right]) {
      await terminal.listed({ cwd: desk.project, title: null, where: `tmux:${terminal.pane}` });
    }
    expect(await desk.rows('--live')).toHaveLength(2);
    expect(await desk.row(rows.older.session)).toMatchObject({ live: false });
  });

  test('two in one directory are each paired with their own session', async () => {
    // The later agent speaks first, so that the order of the sessions is no guide.
    await terminals.right.ask('topic-right hello');
    await terminals.left.ask('topic-left remember the word quince');

    rows.left = await terminals.left.listed({ title: about('topic-left'), status: 'idle' });
    rows.right = await terminals.right.listed({ title: about('topic-right'), status: 'idle' });
    expect((await desk.machine.ids()).sort()).toEqual([rows.left, rows.right, rows.older].map(idOf).sort());
  });

  test('one is working while the other is idle', async () => {
    await terminals.left.send('topic-left hold: thinking');
    await terminals.left.listed({ session: rows.left.session, status: 'working' });
    await terminals.right.listed({ session: rows.right.session, status: 'idle' });

    desk.model.release('thinking');
    await terminals.left.listed({ session: rows.left.session, status: 'idle' });
  });

  test('one that waits for permission is blocked and comes first, and works once it is allowed', async () => {
    desk.machine.write('src/chore', 'touch begun; until [ -e finished ]; do sleep 0.1; done');
    await terminals.right.send('topic-right run: sh ../chore');
    await terminals.right.shows(agent.asking);
    await terminals.right.listed({ session: rows.right.session, status: 'blocked' });
    expect(await desk.rows('--live')).toMatchObject([{ session: rows.right.session }, { status: 'idle' }]);

    await terminals.right.answer('Enter');
    await desk.eventually(() => existsSync(`${desk.project}/begun`)).toBe(true);
    await terminals.right.listed({ session: rows.right.session, status: 'working' });
    desk.machine.write(`${desk.project}/finished`, '');
    await terminals.right.listed({ session: rows.right.session, status: 'idle' });
  });

  test(`${agent.fresh} moves the process to a new session`, async () => {
    await terminals.right.enter(agent.fresh);
    await desk.eventually(() => terminals.right.screen()).not.toContain('Answer to topic-right');
    await terminals.right.listed({ pid: rows.right.pid, title: null });
    await terminals.right.ask('topic-next hello');

    rows.next = await terminals.right.listed({ pid: rows.right.pid, title: about('topic-next'), status: 'idle' });
    expect(rows.next.session).not.toBe(rows.right.session);
    expect(await desk.row(rows.right.session)).toMatchObject({ live: false, title: about('topic-right') });
    await terminals.left.listed({ session: rows.left.session });
  });

  test('attach joins the pane of the session', async () => {
    const visitor = await desk.terminal('visitor');
    await visitor.run(`env -u TMUX agentps attach ${rows.left.short_id}`);
    await visitor.shows('Answer to topic-left');
    expect(await desk.tmux('list-clients', '-F', '#{session_name}')).toBe('left\n');
    await desk.tmux('detach-client', '-s', 'left');
  });

  test('a running session is not deleted', async () => {
    expect(await desk.machine.agentps('delete', '-y', rows.left.short_id)).toMatchObject({ status: 1 });
    await terminals.left.listed({ session: rows.left.session, title: about('topic-left') });
  });

  test('kill stops one in the middle of its turn, and leaves the other', async () => {
    await terminals.left.send('topic-left hold: doomed');
    await terminals.right.send('topic-next hold: spared');
    await terminals.left.listed({ session: rows.left.session, status: 'working' });
    await desk.agentps('kill', '-y', rows.left.short_id);

    for (const pid of rows.left.pids) expect(await desk.machine.isAlive(pid)).toBe(false);
    await desk.eventually(() => desk.model.dropped()).toEqual(['doomed']);
    expect(await desk.rows('--live')).toMatchObject([
      { session: rows.next.session, pids: rows.next.pids, status: 'working' },
    ]);
    desk.model.release('spared');
    await terminals.right.listed({ session: rows.next.session, status: 'idle' });
  });

  test('a killed session resumes where it was', async () => {
    const terminal = await desk.terminal('again', desk.machine.home);
    await terminal.launch(`agentps resume ${rows.left.short_id}`);
    expect(await terminal.ask('once-more which word was it')).toContain('the word quince');
    await terminal.listed({ session: rows.left.session, status: 'idle' });
    await desk.agentps('kill', '-y', desk.project);
    expect(await desk.rows('--live')).toEqual([]);
  });

  test('a deleted and restored session resumes, and remembers the conversation', async () => {
    const { session, short_id, title } = await desk.row(rows.older.session);
    const others = (await desk.machine.ids()).filter((id) => id !== session).sort();
    await desk.agentps('delete', '-y', short_id);
    expect((await desk.machine.ids()).sort()).toEqual(others);
    if (agent.deletes) expect(desk.commands()).toContain(agent.deletes(session).join(' '));

    await desk.agentps('restore', short_id);
    expect(await desk.row(session)).toMatchObject({ title, cwd: desk.project, live: false });
    const terminal = await desk.terminal('restored', desk.machine.home);
    await terminal.launch(`agentps resume ${short_id}`);
    expect(await terminal.ask('later-on which number was it')).toContain('the number 4711');
    await terminal.listed({ session, cwd: desk.project, status: 'idle' });
    await desk.agentps('kill', '-y', short_id);
  });

  test('with no terminal title, a fresh agent is not given the session of a run that came and went', async () => {
    const cwd = desk.machine.mkdir('src/shop/quiet');
    const terminal = await desk.plainTerminal('quiet', cwd);
    await desk.pastSession('topic-brief hello', cwd);
    expect(await desk.rows('--live', '--cwd', cwd)).toMatchObject([{ title: null }]);

    await terminal.ask('topic-quiet hello');
    const { short_id } = await desk.listed('topic-quiet', { pid: expect.any(Number), pane: null, status: 'idle' });
    await desk.agentps('kill', '-y', short_id);
  });

  test('with no terminal title to go by, two in one directory may be unpaired but are never mixed up', async () => {
    const cwd = desk.machine.mkdir('src/shop/plain');
    const first = await desk.plainTerminal('first', cwd);
    const second = await desk.plainTerminal('second', cwd);
    const expectNoMistake = async (...topics) => {
      const live = (await desk.rows('--live', '--cwd', cwd)).filter(({ pid }) => pid).sort((a, b) => a.pid - b.pid);
      expect(live).toMatchObject(
        topics.map((topic) => ({ pane: null, title: expect.toBeOneOf(topic ? [null, about(topic)] : [null]) })),
      );
    };

    await expectNoMistake(null, null);
    await first.ask('topic-first hello');
    await expectNoMistake('topic-first', null);
    await second.ask('topic-second hello');
    await expectNoMistake('topic-first', 'topic-second');
    await first.enter(agent.fresh);
    await desk.eventually(() => first.screen()).not.toContain('Answer to topic-first');
    await first.ask('topic-third hello');
    await expectNoMistake('topic-third', 'topic-second');
    await desk.agentps('kill', '-y', cwd);
  });
}

const idOf = ({ session }) => session;
