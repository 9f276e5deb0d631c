// Codex's own dialogs. They are the same with its daemon and without, and its status comes from elsewhere.
import { expect, test } from 'vitest';
import { CODEX } from './codex.ts';
import { about, useDesk } from './desk.ts';
import { described, dialogs, LONG_COMMAND, labelsOf, meaningsOf, TILL } from './dialogs.ts';
import { Driven, leavesShellAlone, typing } from './typing.ts';

export function typingIntoCodex(command) {
  const desk = useDesk({
    ...CODEX,
    asks: `${command} -s read-only`,
    configure(machine, project) {
      CODEX.configure(machine, project);
      const server = `mcp_servers.till = { command = "${TILL.command}", args = ${JSON.stringify(TILL.args)} }`;
      machine.write('.codex/config.toml', `${machine.read('.codex/config.toml')}${server}\n`);
    },
  });
  const run = typing(desk);
  const { playing, calling, answers, refusesAfter, modelIsTold } = dialogs(desk, run);
  const script = (...calls) =>
    calling('exec', calls.map(([tool, input]) => `text(await tools.${tool}(${JSON.stringify(input)}));`).join('\n'));
  const shell = (cmd) => ['exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'May I?' }];

  test('each command of a script is a question, and one that is longer than the screen is given whole', async () => {
    await script(shell('touch one'), shell(LONG_COMMAND));
    expect(meaningsOf(await answers('yes', { tool: 'exec_command', text: 'touch one' }))).toEqual([
      'yes',
      'always',
      'no',
    ]);
    await answers('yes', { text: LONG_COMMAND });
    await run.agent.rests();
    expect(run.agent.made('many-69')).toBe(true);
  });

  test('a patch names its files, and an MCP tool its arguments', async () => {
    const outside = `${desk.machine.home}/outside.txt`;
    await script([
      'apply_patch',
      `*** Begin Patch\n*** Add File: in.txt\n+a\n*** Add File: ${outside}\n+b\n*** End Patch`,
    ]);
    await answers('yes', { tool: 'apply_patch', text: `in.txt\n${outside}` });
    await run.agent.rests();
    expect(run.agent.made('in.txt')).toBe(true);

    await script(['mcp__till__ring', { item: 'tea' }]);
    const question = await answers('yes', { kind: 'permission', text: expect.stringMatching(/"ring"\?\nitem: tea/) });
    expect(meaningsOf(question)).toEqual(['yes', 'always', 'always', 'no']);
    await modelIsTold('rang up tea');
    await run.agent.rests();
  });

  test("a sub-agent's request is its own command, and its view takes no prompt", async () => {
    const input = { task_name: 'tidy', fork_turns: 'none', message: 'go run: touch delegated' };
    await playing({ tools: [{ name: 'spawn_agent', namespace: 'collaboration', input }] });
    await answers('yes', { tool: 'exec_command', text: 'touch delegated' });
    await desk.eventually(() => run.agent.made('delegated')).toBe(true);
    await run.agent.rests();
    await run.agent.terminal.press('M-Right');
    await run.agent.terminal.shows('Viewing sub-agent');
    await run.agent.refuses(expect.toBeOneOf(['unsupported', 'blocked']), 'send', 'topic-never hello');
    await run.agent.terminal.press('M-Left');
    await run.agent.rests();
  });

  test('choices are picked by number, and a plan is turned down and then approved', async () => {
    const { agent } = run;
    await agent.terminal.press('BTab');
    await agent.terminal.shows('Plan mode');
    const question = (id, ...labels) => ({ id, header: id, question: `Which ${id}?`, options: described(...labels) });
    await calling('request_user_input', {
      questions: [question('colour', 'Yes', 'Blue'), question('size', 'Small', 'Large')],
    });
    expect(labelsOf(await agent.asks({ kind: 'choice', text: 'Which colour?' }))[1]).toMatch(/^Blue/);
    await agent.refuses('unsupported', 'answer', 'yes');
    await agent.terminal.press('Tab');
    await agent.terminal.shows('Add notes');
    await agent.refuses('draft', 'answer', '2');
    await agent.terminal.press('Tab');
    await agent.terminal.shows('tab to add notes');
    await answers('2', { text: 'Which colour?' });
    await answers('1', { text: 'Which size?' });
    await modelIsTold(/answers\W+Blue/);

    const plan = '# Plan\n1. Do this\n2. Do that';
    for (const reply of ['no', 'yes']) {
      await agent.rests();
      await playing({ text: `<proposed_plan>\n${plan}\n</proposed_plan>` });
      await answers(reply, { tool: 'plan', text: expect.stringContaining(plan) });
    }
    await desk.model.receives('Implement the plan');
    await agent.rests();
  });

  test("nothing is typed into its history search, its shell mode, its list of agents or vim's normal mode", async () => {
    await refusesAfter(['C-r'], 'reverse-i-search', ['Escape']);
    await refusesAfter(['!'], 'Shell mode', ['BSpace']);
    await refusesAfter(['Left'], 'esc back', ['Escape']);
    await run.agent.does('send', '--raw', '/vim');
    await refusesAfter([], 'NORMAL', ['i']);
    await run.agent.does('send', '--raw', '/vim');
    await run.agent.rests();
  });

  test('the question whether to trust a directory is one, and a thread that /new left takes no prompt', async () => {
    const cwd = desk.machine.mkdir('untrusted');
    await desk.machine.run(['git', 'init', '-q', cwd]);
    const terminal = await desk.terminal('trusting', cwd);
    await terminal.run(command);
    const agent = new Driven(desk, terminal);
    await agent.asks({ kind: 'other', text: about('untrusted') });
    await agent.refuses('unsupported', 'answer', 'yes');
    await agent.does('answer', '1');
    await agent.rests();

    const { session: left } = await agent.does('send', 'topic-left hello', '--wait');
    await desk.listed('topic-left', { title: 'topic-left' });
    await agent.does('send', '--raw', '/new');
    await terminal.answer('Enter', 'Where should the new conversation run?');
    await desk.eventually(() => terminal.screen()).not.toContain('topic-left');
    await terminal.ask('topic-fresh hello');
    const { session } = await desk.listed('topic-fresh', { title: 'topic-fresh', status: 'idle' });
    expect(await desk.machine.agentps('send', left, 'topic-never hello')).toMatchObject({ status: 1 });
    expect(await desk.machine.agentps('send', session, 'topic-more hello', '--wait')).toMatchObject({ status: 0 });
    await terminal.close();
  });

  leavesShellAlone(desk, run);
}
