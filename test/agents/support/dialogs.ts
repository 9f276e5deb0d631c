// Steps for the dialogs that the mock model brings up by calling an agent's own tools.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';

const SETTLING_TIME = 500;

/** How to start the mock MCP server. */
export const TILL = { command: process.execPath, args: [`${import.meta.dirname}/../mock/till.mjs`] };

/** Longer than the screen, and each line ends like an option. */
export const LONG_COMMAND = Array.from({ length: 70 }, (_, at) => `touch many-${at} # 1. Yes`).join('\n');
export const LONG_TEXT = Array.from({ length: 90 }, (_, at) => `line ${at}.`).join('\n');

export const labelsOf = ({ options }) => options.map(({ label }) => label);
export const meaningsOf = ({ options }) => options.map(({ means }) => means);
export const described = (...labels) => labels.map((label) => ({ label, description: `The ${label} one` }));

export function dialogs(desk, run) {
  const playing = (reply) =>
    run.agent.does('send', `topic-call ${desk.model.script(`call-${desk.model.requests().length}`, reply)}`);
  const calling = (name, input) => playing({ tools: [{ name, input }] });
  return {
    playing,
    calling,

    /** Gives the reply to the next question, which must have these fields, and returns that question. */
    async answers(reply, fields) {
      await run.agent.asks(fields);
      // A long dialog is laid out again just after it appears, and is then another question.
      await sleep(SETTLING_TIME);
      const question = await run.agent.asks(fields);
      await run.agent.does('answer', reply, '--expect', question.id);
      return question;
    },

    /** Presses keys that take the keyboard from the input box, and then keys that give it back. */
    async refusesAfter(keys, shown, back) {
      await run.agent.terminal.press(...keys);
      await run.agent.terminal.shows(shown);
      await run.agent.refuses('unsupported', 'send', 'topic-never hello');
      await run.agent.terminal.press(...back);
      await run.agent.takesPrompts();
    },

    async modelIsTold(pattern) {
      await desk.eventually(() => desk.model.requests().findLast(({ isErrand }) => !isErrand).body).toMatch(pattern);
    },

    async takesForCommands(...texts) {
      for (const text of texts)
        expect(await desk.machine.agentps('send', run.agent.terminal.pane, text)).toMatchObject({
          status: 2,
          stderr: expect.stringContaining('--raw'),
        });
    },
  };
}

/** For an agent with a tool that writes a file and one that runs a command. `pathKey` is the first one's name for its path. */
export function writesAndRuns(desk, run, { write, pathKey, shell }) {
  const { calling, answers } = dialogs(desk, run);
  test('a write and commands of several lines each say what they are about', async () => {
    const path = `${desk.project}/notes.txt`;
    const short = 'touch one\n\n  touch two';
    for (const [tool, input, text] of [
      [write, { [pathKey]: path, content: 'Notes' }, path],
      [shell, { command: short, description: 'Two files' }, short],
      [shell, { command: LONG_COMMAND, description: 'Many files' }, LONG_COMMAND],
      [write, { [pathKey]: `${path}.long`, content: LONG_TEXT }, `${path}.long`],
    ]) {
      await calling(tool, input);
      await answers('yes', { kind: 'permission', text });
      await run.agent.rests({ last_turn: 'done' });
    }
    for (const name of ['notes.txt', 'two', 'many-69', 'notes.txt.long']) expect(run.agent.made(name)).toBe(true);
  });
}
