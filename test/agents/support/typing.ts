// What has to hold for every agent that can be answered and sent prompts. The steps share one running agent.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';

/** An agent in a pane, driven through agentps alone. */
export class Driven {
  constructor(desk, terminal) {
    Object.assign(this, { desk, terminal });
  }

  static async start(desk, name, command) {
    const terminal = await (await desk.terminal(name)).launch(command);
    const driven = new Driven(desk, terminal);
    await driven.takesPrompts();
    return driven;
  }

  /** Runs `answer` or `send` on it. Gives the exit status, and its entry with the refusal's code, if any. */
  async try(command, ...args) {
    const { status, stdout, stderr } = await this.desk.machine.agentps(command, '--json', this.terminal.pane, ...args);
    expect(stdout, stderr).not.toBe('');
    const { done, planned, skipped, failed } = JSON.parse(stdout);
    return { code: null, ...[...failed, ...skipped, ...done, ...planned][0], exit: status, stderr };
  }

  async does(...args) {
    const entry = await this.try(...args);
    expect(entry, entry.stderr).toMatchObject({ exit: 0, code: null });
    return entry;
  }

  async refuses(code, ...args) {
    const entry = await this.try(...args);
    expect(entry, entry.stderr).toMatchObject({ exit: 1, code });
  }

  async takesPrompts() {
    await this.desk.eventually(() => this.try('send', 'hello', '--dry-run')).toMatchObject({ exit: 0 });
  }

  /** Waits until it is at rest with an empty input box, and returns its row. */
  async rests(fields = {}) {
    await this.terminal.listed({ status: 'idle', ...fields });
    await this.takesPrompts();
    return this.terminal.listed({ status: 'idle', ...fields });
  }

  /** Waits for a question that has its options, and these fields. */
  async asks(fields = {}) {
    const options = expect.arrayContaining([expect.anything()]);
    const isCall = typeof (fields.text ?? '') === 'string';
    const stored = this.desk.agent.storesLate && isCall ? { tool: expect.any(String) } : {};
    return (await this.terminal.listed({ status: 'blocked', question: { options, ...stored, ...fields } })).question;
  }

  made(name) {
    return existsSync(`${this.desk.project}/${name}`);
  }
}

const squeezed = (text) => text.replace(/\s/g, '');

/**
 * Returns an object that has the running `agent`, for further steps. The desk's agent can say what it lacks:
 *
 *   asking: undefined   it never asks for permission
 *   asks                the command that starts it so that it asks, if that is not its plain one
 *   wraps: true         its store lacks a pending command, so a narrow screen gives that in pieces
 *   storesLate: true    it can draw a request well before it stores the call, which changes the question's id
 *   attaches            (request) gives the file in which it keeps a long prompt, which the model is only told of
 *   refusesBackslash    it cannot be sent a prompt that ends with one
 *   keepsRequest: true  an interrupted turn leaves its request to the model open
 *   afresh              what it shows in a new session, if the old one stays on its screen
 *   takesKeysAtWork: false   it has no input box while a turn runs
 *   storesFailure: false     it shows an error of the API, and does not store it
 *   redraws             the key that makes it draw its input box again, if a new size does not
 *   hasLauncher: true   its shell waits for another process, and so does not see it stop
 */
export function typing(desk) {
  const run = {};

  test('send --wait gives a prompt of several lines as it is written, and prints the reply', async () => {
    run.agent = await Driven.start(desk, 'driven', desk.agent.asks);
    const prompt = `topic-lines it's "quoted" $(touch ran) \`touch ran\`;\nEnter C-c Escape\n\nand a last line ${desk.agent.refusesBackslash ? '.' : '\\'}`;
    if (desk.agent.refusesBackslash) await run.agent.refuses('unsupported', 'send', 'topic-never \\');
    expect(await run.agent.does('send', prompt, '--wait')).toMatchObject({
      reply: expect.stringMatching(/^Answer to [\w-]+\.$/),
    });
    expect(desk.model.requests().filter((sent) => !sent.isErrand && sent.prompt.includes(prompt))).toHaveLength(1);
    expect(run.agent.made('ran')).toBe(false);
    await run.agent.rests({ last_turn: 'done', unseen: false, question: null });
  });

  test('a long prompt arrives whole, and a turn that ends unseen is done until it is shown', async () => {
    const prompt = `topic-long ${Array.from({ length: 2000 }, (_, at) => `line ${at} of the prompt`).join('\n')}`;
    await run.agent.does('send', '-', { input: `${prompt}\n` });
    await run.agent.rests({ last_turn: 'done' });
    if (desk.agent.attaches) expect(desk.machine.read(desk.agent.attaches(desk.model.requests().at(-1)))).toBe(prompt);
    else expect(await desk.model.receives('topic-long')).toContain(JSON.stringify(prompt).slice(1, -1));
    await run.agent.does('send', 'topic-brief hold: unseen');
    await desk.model.receives('hold: unseen');
    desk.model.release('unseen');
    const { session } = await run.agent.rests({ last_turn: 'done', unseen: true });
    await desk.agentps('show', session);
    await run.agent.rests({ unseen: false });
  });

  if (desk.agent.takesKeysAtWork !== false)
    test('a prompt is queued behind a running turn, and --interrupt stops one', async () => {
      await run.agent.does('send', 'topic-first hold: first');
      await desk.model.receives('hold: first');
      await run.agent.does('send', 'topic-queued hello');
      desk.model.release('first');
      await desk.model.receives('topic-queued');
      await run.agent.rests();

      await run.agent.does('send', 'topic-slow hold: never');
      await desk.model.receives('hold: never');
      expect(await run.agent.does('send', '--interrupt')).toMatchObject({ interrupted: true });
      if (!desk.agent.keepsRequest) await desk.eventually(() => desk.model.dropped()).toContain('never');
      await run.agent.rests({ last_turn: expect.toBeOneOf(['interrupted', null]) });
      expect(await run.agent.does('send', '--interrupt')).toMatchObject({ interrupted: false });
      desk.model.release('never');
    });

  test('a turn that the API refuses has failed', async () => {
    expect(await run.agent.try('send', 'topic-broke fail: no credit', '--wait')).toMatchObject({ exit: 1, code: null });
    const { storesFailure = true } = desk.agent;
    await run.agent.rests({ last_turn: storesFailure ? 'failed' : null });
    expect(await desk.agentps('status')).toMatchObject({ idle: 1, failed: Number(storesFailure) });
  });

  test('nothing is typed over a draft, into a menu, in copy mode or into a stopped agent', async () => {
    const { agent } = run;
    const { terminal } = agent;
    await agent.refuses('not_blocked', 'answer', 'yes');
    await terminal.press('-l', 'half');
    await terminal.shows('half');
    await agent.refuses('draft', 'send', 'topic-never hello');
    await terminal.press('Home');
    await agent.refuses('draft', 'send', 'topic-never hello');
    // Some agents take keys that come at once for one.
    for (const key of ['End', 'BSpace', 'BSpace', 'BSpace', 'BSpace']) await terminal.press(key).then(() => sleep(200));
    await agent.takesPrompts();

    if (desk.agent.menu) {
      const [command, shown] = desk.agent.menu;
      // An agent without such commands names a key.
      await (command.startsWith('/') ? agent.does('send', '--raw', command) : terminal.press(command));
      await terminal.shows(shown);
      await terminal.listed({ question: null });
      await agent.refuses('not_blocked', 'answer', '1');
      await agent.refuses(expect.toBeOneOf(['unsupported', 'blocked']), 'send', 'topic-never hello');
      await terminal.press('Escape');
    }
    const { pids } = await agent.rests();

    await desk.tmux('copy-mode', '-t', terminal.pane);
    await agent.refuses('not_foreground', 'send', 'topic-never hello');
    await terminal.press('-X', 'cancel');
    for (const pid of pids) await desk.machine.signal(pid, 'SIGSTOP');
    await agent.refuses('not_foreground', 'send', 'topic-never hello');
    if (desk.agent.hasLauncher) for (const pid of pids) await desk.machine.signal(pid, 'SIGCONT');
    else await terminal.press('-l', 'fg\n');
    await terminal.resize(139, 45);
    if (desk.agent.redraws) await terminal.press(desk.agent.redraws);
    await agent.rests();
    expect(desk.model.requests().filter(({ body }) => body.includes('topic-never'))).toEqual([]);
  });

  if (desk.agent.asking) permissions(desk, run);
  return run;
}

function permissions(desk, run) {
  test('a permission is refused, and another is granted', async () => {
    const { agent } = run;
    await agent.does('send', 'topic-no run: touch refused');
    const first = await agent.asks({ kind: 'permission', text: 'touch refused' });
    expect(first.options.map(({ means }) => means)).toEqual(expect.arrayContaining(['yes', 'no']));
    run.dialog = await agent.terminal.screen();
    await agent.refuses('blocked', 'send', 'topic-never hello');
    await agent.refuses('own_session', 'answer', 'yes', { env: { CLAUDE_CODE_SESSION_ID: 'some-session' } });
    expect(await agent.does('answer', 'no')).toMatchObject({ question: first, option: { means: 'no' } });
    await agent.rests();

    expect(await agent.try('send', 'topic-yes run: touch granted', '--wait')).toMatchObject({ exit: 1, code: null });
    const second = await agent.asks({ text: 'touch granted' });
    await agent.refuses('changed', 'answer', 'yes', '--expect', first.id);
    await agent.does('answer', 'yes', '--expect', second.id);
    await agent.rests({ last_turn: 'done' });
    expect([agent.made('refused'), agent.made('granted')]).toEqual([false, true]);
  });

  test('yes allows only once, and two answers that saw one question press one key', async () => {
    const { agent } = run;
    await agent.does('send', 'topic-again run: touch granted');
    const { id } = await agent.asks({ text: 'touch granted' });
    const both = await Promise.all([0, 1].map(() => agent.try('answer', 'yes', '--expect', id)));
    expect(both.map(({ exit }) => exit).sort()).toEqual([0, 1]);
    await agent.rests({ last_turn: 'done' });
  });

  test('a dialog that is quoted in a reply, or printed by a tool, is no question', async () => {
    const { agent } = run;
    const dialog = run.dialog.trimEnd().split('\n').slice(-20).join('\n');
    await agent.does(
      'send',
      `topic-quote ${desk.model.script('quote', { text: `\`\`\`\n${dialog}\n\`\`\`` })}`,
      '--wait',
    );
    await agent.rests({ question: null });
    await agent.refuses('not_blocked', 'answer', 'yes');

    desk.machine.write('src/dialog', `${dialog}\n`);
    desk.machine.write('src/shop/print', 'cat ../dialog; touch printed; until [ -e read ]; do sleep 0.1; done');
    await agent.does('send', 'topic-print run: sh print');
    await agent.asks({ text: 'sh print' });
    await agent.does('answer', 'yes');
    await desk.eventually(() => agent.made('printed')).toBe(true);
    await agent.terminal.listed({ status: 'working', question: null });
    await agent.refuses('not_blocked', 'answer', 'yes');
    desk.machine.write(`${desk.project}/read`, '');
    await agent.rests();
  });

  test('in a narrow pane, a command that wraps is given whole and is granted', async () => {
    const { agent } = run;
    const command = 'touch a-file-with-a-name-that-is-longer-than-the-pane-is-wide && touch narrow';
    await agent.terminal.resize(48, 40);
    await agent.takesPrompts();
    await agent.does('send', `topic-narrow run: ${command}`);
    const { text } = await agent.asks();
    expect(desk.agent.wraps ? squeezed(text) : text).toBe(desk.agent.wraps ? squeezed(command) : command);
    await agent.does('answer', 'yes');
    await agent.rests();
    expect(agent.made('narrow')).toBe(true);
    await agent.terminal.resize(140, 45);
    await agent.takesPrompts();
  });
}

/** The last steps, since they end the agent. */
export function leavesShellAlone(desk, run) {
  test('a prompt for the session that the agent has left is not given to its new one', async () => {
    const { agent } = run;
    await agent.does('send', 'topic-leaving hello', '--wait');
    const { session } = await agent.rests({ session: expect.any(String) });
    const { fresh = '/new' } = desk.agent;
    await (fresh.startsWith('/') ? agent.does('send', '--raw', fresh) : agent.terminal.press(fresh));
    if (desk.agent.afresh) await agent.terminal.shows(desk.agent.afresh);
    else await desk.eventually(() => agent.terminal.screen()).not.toContain('Answer to topic-leaving');
    expect(await desk.machine.agentps('send', session, 'topic-astray hello')).toMatchObject({ status: 1 });
    await agent.terminal.ask('topic-arrived hello');
    // Some agents keep the old session open behind the new one.
    const rows = agent.terminal.rows.bind(agent.terminal);
    agent.terminal.rows = async () => (await rows()).filter((row) => row.session !== session);
    expect(desk.model.requests().filter(({ body }) => body.includes('topic-astray'))).toEqual([]);
    await agent.rests();
  });

  test('when the agent has died with its question on the screen, nothing is typed into the shell', async () => {
    const { agent } = run;
    await agent.does('send', 'topic-last run: touch posthumous');
    const id = desk.agent.asking ? (await agent.asks()).id : 'none';
    const { pids, session: known } = await agent.terminal.listed({});
    // Of the two sessions that Crush has had by now, nothing tells which it has open.
    const session = known ?? `pid:${pids[0]}`;
    for (const pid of pids) await desk.machine.signal(pid, 'SIGKILL');
    await desk.eventually(() => agent.terminal.rows()).toEqual([]);
    const inFront = () => desk.tmux('display-message', '-p', '-t', agent.terminal.pane, '#{pane_current_command}');
    await desk.eventually(inFront).toBe('sh\n');
    await agent.terminal.rows();
    const before = await agent.terminal.screen();
    for (const args of [
      ['answer', session, 'yes', '--expect', id],
      ['send', session, 'touch typed'],
    ]) {
      expect(await desk.machine.agentps(...args)).toMatchObject({ status: 1 });
    }
    expect(await agent.terminal.screen()).toBe(before);
  });
}
