// An agent is started, forked, and revived after its tmux server is killed.
import { expect, test } from 'vitest';
import { Terminal } from './terminal.ts';

const PROMPT = `- topic-first remember "the word" 'sloe'\n#{pid} $HOME;`;

/**
 * The desk's agent can say what it lacks, and what narrows it:
 *
 *   takesPrompt: false    it cannot be started with a prompt
 *   forks: false          it cannot be started on a copy of a session
 *   narrowedBy            arguments that allow it less than its settings do
 *   isNarrowed            (request) tells from what the model is sent that they hold
 */
export function startsAndRevives(desk) {
  const { command, ready, resumed, takesPrompt = true, forks = true, narrowedBy = [], isNarrowed } = desk.agent;
  const rows = [];

  async function terminalAt(pane) {
    const terminal = Object.assign(new Terminal(desk, pane), { pane });
    desk.terminals.push(terminal);
    await desk.tmux('resize-window', '-t', pane, '-x', '140', '-y', '45');
    await terminal.shows(ready);
    return terminal;
  }

  const agentps = async (...args) => {
    const result = await desk.machine.agentps('--json', ...args, { cwd: desk.project });
    expect(result, result.stderr).toMatchObject({ status: 0 });
    return JSON.parse(result.stdout);
  };

  async function expectMemory(terminal, prompt) {
    if (resumed) await terminal.shows(resumed);
    const request = await terminal.ask(prompt);
    expect(request).toContain('sloe');
    if (isNarrowed) expect(isNarrowed(request)).toBe(true);
  }

  test('new starts it in a window, with its prompt as it was written, and names its session', async () => {
    await agentps('new', command, ...(takesPrompt ? [PROMPT] : []), '--window', '--name', 'First', '--', ...narrowedBy);
    const terminal = await terminalAt('agentps:0.0');
    if (takesPrompt) await desk.model.receives(JSON.stringify(PROMPT).slice(1, 23));
    else await terminal.send('topic-first remember sloe');
    await terminal.shows('Answer to');
    if (takesPrompt)
      expect(desk.model.requests().some(({ body }) => body.includes(JSON.stringify(PROMPT).slice(1, -1)))).toBe(true);
    rows.push(await terminal.listed({ title: 'First', parent: null, cwd: desk.project, session: expect.any(String) }));
  });

  if (forks) {
    test('a fork has the conversation, names its parent, and may do no more than that did', async () => {
      await agentps('resume', 'First', '--fork', '--window', '--name', 'Second');
      const terminal = await terminalAt('agentps:1.0');
      await expectMemory(terminal, 'topic-second which word');
      await desk
        .eventually(() => desk.rows())
        .toContainEqual(expect.objectContaining({ title: 'Second', parent: rows[0].session }));
      rows.push(await terminal.listed({ title: 'Second' }));
      expect(await desk.row(rows[0].session)).toMatchObject({ title: 'First', parent: null, pane: 'agentps:0.0' });
    });
  }

  test('revive brings each back to its window after the server is killed', async () => {
    desk.terminals.length = 0;
    await desk.tmux('kill-server');
    await desk.eventually(async () => (await desk.rows('--live')).flatMap(({ pids }) => pids)).toEqual([]);

    const { done } = await agentps('revive', '--yes');
    expect(done.map(({ session }) => session).sort()).toEqual(rows.map(({ session }) => session).sort());
    const windows = await desk.tmux('list-windows', '-a', '-F', '#{session_name}:#{window_name}');
    expect(windows.trim().split('\n').sort()).toEqual(rows.map(({ title }) => `agentps:${title}`));
    expect(await agentps('revive', '--yes')).toMatchObject({ planned: [], skipped: [] });
    await desk
      .eventually(async () => (await desk.machine.ids('--live')).sort())
      .toEqual(rows.map(({ session }) => session).sort());
    const { where } = done.find(({ session }) => session === rows.at(-1).session);
    await expectMemory(await terminalAt(where.replace('tmux:', '')), 'topic-again which word');
  });
}
