// The dialogs that both generations of opencode and its forks have.
import { expect, test } from 'vitest';
import { MODEL_URL } from './model.ts';

/** The names of the tools and of their arguments. */
export const TOOLS_1 = { shell: 'bash', path: 'filePath', task: 'task', agent: 'subagent_type' };
export const TOOLS_2 = { shell: 'shell', path: 'path', task: 'subagent', agent: 'agent' };

export function opencodeDialogs(desk, run, tools) {
  const calling = (name, input) => {
    const words = desk.model.script(`call-${desk.model.requests().length}`, { tools: [{ name, input }] });
    return run.agent.does('send', `topic-call ${words}`);
  };

  test('a write names its file, inside the project and outside, and a fetch its address', async () => {
    const { agent } = run;
    const content = Array.from({ length: 90 }, (_, at) => `line ${at}.`).join('\n');
    const path = `${desk.project}/notes.txt`;
    await agent.terminal.resize(200, 30);
    await calling('write', { [tools.path]: path, content });
    await agent.asks({ kind: 'permission', tool: 'write', text: path });
    await agent.does('answer', 'yes');
    await agent.rests({ last_turn: 'done' });
    expect(desk.machine.read(path)).toBe(content);

    await agent.terminal.resize(80, 24);
    const outside = desk.machine.write('elsewhere/secret.txt', 'kept');
    await calling('write', { [tools.path]: outside, content });
    // Only the first generation asks for the directory, which grants more than this write.
    const grant = tools === TOOLS_2 ? '$' : '\n.*Access external';
    await agent.asks({ tool: 'write', text: expect.stringMatching(new RegExp(`^${outside}${grant}`, 's')) });
    await agent.does('answer', 'no');
    await agent.rests({ last_turn: 'interrupted' });
    expect(desk.machine.read(outside)).toBe('kept');

    await calling('webfetch', { url: `${MODEL_URL}/page`, format: 'text' });
    await agent.asks({ tool: 'webfetch', text: `${MODEL_URL}/page` });
    await agent.does('answer', 'yes');
    await agent.rests({ last_turn: 'done' });
    await agent.terminal.resize(140, 45);
  });

  test('a command that is longer than its panel is given whole', async () => {
    const { agent } = run;
    const command = Array.from({ length: 40 }, (_, at) => `touch many-${at} # △ Permission required`).join('\n');
    await calling(tools.shell, { command, description: 'Make many' });
    await agent.asks({ text: command });
    await agent.does('answer', 'yes');
    await agent.rests();
    expect(agent.made('many-39')).toBe(true);
  });

  test('always takes a second step, which yes does not answer', async () => {
    const { agent } = run;
    await agent.does('send', 'topic-always run: mkdir lasting');
    await agent.asks({ text: 'mkdir lasting' });
    await agent.does('answer', '2');
    const { options } = await agent.asks({ text: expect.stringContaining('mkdir *') });
    await agent.refuses('unsupported', 'answer', 'yes');
    await agent.does('answer', options.find(({ means }) => means === 'always').key);
    await agent.rests();
    expect(agent.made('lasting')).toBe(true);
  });

  test("a sub-agent's request is its own command, and a reason that is being typed is left alone", async () => {
    const { agent } = run;
    const delegate = async (command) => {
      await calling(tools.task, { description: 'Tidy up', prompt: `go run: ${command}`, [tools.agent]: 'general' });
      await agent.asks({ tool: tools.shell, text: command });
    };
    await delegate('touch delegated && touch too');
    await agent.does('answer', 'yes');
    await agent.rests({ last_turn: 'done' });

    await delegate('touch withheld');
    await agent.does('answer', 'no');
    await agent.rests();

    await delegate('touch withheld');
    await agent.terminal.press('Escape');
    await agent.asks({ text: expect.stringContaining('Reject permission') });
    await agent.terminal.press('x');
    await agent.terminal.shows(/┃ +x +enter confirm/);
    await agent.terminal.listed({ status: 'blocked', question: { options: [] } });
    await agent.refuses('unsupported', 'answer', 'no');
    await agent.terminal.press('BSpace');
    await agent.asks({ text: expect.stringMatching(/differently$/) });
    await agent.does('answer', 'no');
    await agent.rests();
    expect([agent.made('delegated'), agent.made('withheld')]).toEqual([true, false]);
  });

  test('choices are picked by number, one question after another', async () => {
    const { agent } = run;
    const question = (text, ...labels) => ({
      ...{ question: text, header: labels[0] },
      options: labels.map((label) => ({ label, description: `The ${label} one` })),
    });
    const questions = [question('Which colour?', 'Yes', 'Blue'), question('Which size?', 'Small', 'Large')];
    await calling('question', { questions });
    const { options } = await agent.asks({ kind: 'choice', text: 'Which colour?' });
    expect(options.map(({ label }) => label)).toEqual(['Yes', 'Blue', 'Type your own answer']);
    for (const reply of ['yes', 'no', '3']) await agent.refuses('unsupported', 'answer', reply);
    await agent.terminal.press('3');
    await desk.eventually(() => agent.try('answer', '1', '--dry-run')).toMatchObject({ code: 'draft' });
    await agent.terminal.press('Escape');
    await desk.eventually(() => agent.try('answer', '1', '--dry-run')).toMatchObject({ exit: 0 });
    await agent.does('answer', '2');
    await agent.asks({ text: 'Which size?' });
    await agent.does('answer', '2');
    await agent.asks({ kind: 'choice', text: expect.stringContaining('Small: Large') });
    await agent.does('answer', '2');
    await agent.rests({ last_turn: 'done' });
    expect(desk.model.requests().at(-1).body).toMatch(/Which colour\?\W+Blue.*Which size\?\W+Large/);

    await calling('question', { questions: questions.slice(1) });
    await agent.asks({ text: 'Which size?' });
    await agent.terminal.press('Escape');
    await agent.rests({ last_turn: 'interrupted' });
  });

  test('nothing is typed into its palette or its shell mode, and a bare exit is a command', async () => {
    const { agent } = run;
    for (const [key, shown] of [
      ['C-p', 'Commands'],
      ['!', 'exit shell mode'],
    ]) {
      await agent.terminal.press(key);
      await agent.terminal.shows(shown);
      await agent.refuses('unsupported', 'send', 'touch typed');
      await agent.terminal.press('Escape');
      await agent.takesPrompts();
    }
    expect(await desk.machine.agentps('send', agent.terminal.pane, 'exit')).toMatchObject({ status: 2 });
  });
}
