// The least that has to hold for an agent: it is listed, killed, deleted, restored and resumed.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { about } from './desk.ts';

/**
 * The desk's agent needs no `asking` or `fresh` for these. It can say what it lacks:
 *
 *   showsStatus: false    nothing tells whether it is working
 *   resumes: false        it cannot be started on a given session
 *   mayStayUnpaired       its process may have a row without a session, and is then killed by its PID
 */
export function essentials(desk) {
  const { showsStatus = true, resumes = true, mayStayUnpaired = false } = desk.agent;
  const terminals = {};
  const rows = {};

  /** The live row of a terminal whose prompts begin with this topic. */
  const running = (topic, status) =>
    mayStayUnpaired
      ? { title: expect.toBeOneOf([null, about(topic)]), status: expect.toBeOneOf(['unknown', status]) }
      : { title: about(topic), status: showsStatus ? status : 'unknown' };

  test('a fresh agent has a row, and is not given the older session of its directory', async () => {
    rows.older = await desk.pastSession('topic-older remember the number 4711');
    terminals.left = await (await desk.terminal('left')).launch();
    await terminals.left.listed({ cwd: desk.project, title: null, where: `tmux:${terminals.left.pane}` });
    expect(await desk.row(rows.older.session)).toMatchObject({ live: false });
  });

  test('of two in one directory, each has its own row and status', async () => {
    await terminals.left.ask('topic-left remember the word quince');
    terminals.right = await (await desk.terminal('right')).launch();
    await terminals.right.ask('topic-right hello');
    await terminals.left.send('topic-left hold: doomed');

    rows.left = await terminals.left.listed(running('topic-left', 'working'));
    rows.right = await terminals.right.listed(running('topic-right', 'idle'));
  });

  test('kill stops one in the middle of its turn, and leaves the other', async () => {
    // One that gets its session between the plan and the signal is skipped, with the advice to try again.
    const kill = () => desk.machine.agentps('kill', '-y', rows.left.short_id ?? `pid:${rows.left.pid}`);
    await desk.eventually(kill).toMatchObject({ status: 0 });

    for (const pid of rows.left.pids) expect(await desk.machine.isAlive(pid)).toBe(false);
    await desk.eventually(() => desk.model.dropped()).toContain('doomed');
    expect(await terminals.right.ask('topic-right are you there')).toContain('topic-right hello');
    expect(await desk.rows('--live')).toMatchObject([{ pid: rows.right.pid }]);
    await desk.agentps('kill', '-y', `pid:${rows.right.pid}`);
    expect(await desk.rows('--live')).toEqual([]);
  });

  test('a deleted session is gone, and restore brings it back', async () => {
    const { session, short_id, title, last_used } = await desk.row(rows.older.session);
    const others = (await desk.machine.ids()).filter((id) => id !== session).sort();
    await desk.agentps('delete', '-y', short_id);
    expect((await desk.machine.ids()).sort()).toEqual(others);

    await desk.agentps('restore', short_id);
    expect(await desk.row(session)).toMatchObject({ title, last_used, cwd: desk.project, live: false });
  });

  if (!resumes) return;

  test('the restored session resumes, and remembers the conversation', async () => {
    const { session, short_id } = rows.older;
    const terminal = await desk.terminal('restored', desk.machine.home);
    await terminal.launch(`agentps resume ${short_id}`);
    expect(await terminal.ask('later-on which number was it')).toContain('the number 4711');
    const paired = mayStayUnpaired ? expect.toBeOneOf([null, session]) : session;
    const { pid } = await terminal.listed({ session: paired, cwd: desk.project });
    await desk.agentps('kill', '-y', `pid:${pid}`);
  });
}

/** For an agent that takes a first prompt, and attaches the file that it mentions. */
export function takesHandoff(desk) {
  test('a handoff reaches the model with the first prompt', async () => {
    const { short_id } = await desk.pastSession('topic-given remember the word medlar');
    const before = desk.model.requests().length;
    const terminal = await desk.terminal('taking');
    await terminal.run(`agentps handoff ${short_id} --to ${desk.agent.command}`);
    const sent = () => desk.model.requests().slice(before);
    await desk.eventually(() => sent().some(({ body }) => body.includes('the word medlar'))).toBe(true);
    const { pid } = await terminal.listed({ pid: expect.any(Number) });
    await desk.agentps('kill', '-y', `pid:${pid}`);
  });
}

/** A terminal's times are good to eight seconds, and those of an agent's start say nothing. */
const PAST_START_UP = 15_000;

/** For an agent that hides its arguments. `reopen` is its command for the latest session of the directory. */
export function tellsItsOwnTurns(desk, reopen) {
  test("a fresh agent is not given another's session once that has left, and one that resumed it is", async () => {
    const { session } = await desk.pastSession('topic-shared hello');
    const fresh = await (await desk.terminal('bystander')).launch();
    const other = await (await desk.terminal('passing')).launch(reopen);
    expect(await other.ask('topic-passing hello')).toContain('topic-shared');
    await desk.agentps('kill', '-y', `pid:${(await other.listed({})).pid}`);
    expect(await fresh.rows()).toMatchObject([{ session: null }]);
    await desk.agentps('kill', '-y', `pid:${(await fresh.listed({})).pid}`);

    // Outside tmux there is no title to go by.
    const resumed = await desk.plainTerminal('resumed', desk.project, reopen);
    await sleep(PAST_START_UP);
    await resumed.ask('topic-resumed hello');
    await desk.eventually(() => desk.rows('--live')).toMatchObject([{ session, status: 'idle', pane: null }]);
    await desk.agentps('kill', '-y', session);
  });
}
