// A real Claude session goes to other real agents, whose permissions are as they come.
import { expect, test } from 'vitest';
import { CLAUDE } from './support/claude.ts';
import { CODEX } from './support/codex.ts';
import { about, useDesk } from './support/desk.ts';

const desk = useDesk(CLAUDE);
/** Enough to fill nearly all of the default budget, since agents cut what a tool prints. */
const NOTES = Array.from({ length: 1000 }, (_, at) => `Shelf ${at} holds the blue jars.`);
let shortId = '';

/** The notes that the model has been sent since the request with this number. */
function notesSent(since) {
  const bodies = desk.model
    .requests()
    .slice(since)
    .map(({ body }) => body)
    .join('');
  return NOTES.filter((note) => bodies.includes(note));
}

async function handTo(agent) {
  await desk.add(agent);
  const terminal = await desk.terminal(agent.command, desk.machine.home);
  const since = desk.model.requests().length;
  await terminal.run(`agentps handoff ${shortId} --to ${agent.command}`);
  return { terminal, since };
}

test('Claude holds a long conversation', async () => {
  shortId = (await desk.pastSession(`topic-source remember these:\n${NOTES.join('\n')}`)).short_id;
  const { document } = await desk.agentps('handoff', shortId);
  expect(NOTES.filter((note) => !document.includes(note))).toEqual([]);
});

test("Codex starts in the session's directory, and its model receives all of the text", async () => {
  const { terminal, since } = await handTo(CODEX);
  // The mock has Codex ask before every command.
  await terminal.answer('Enter', CODEX.asking);
  await terminal.shows('Answer to');
  expect(notesSent(since)).toHaveLength(NOTES.length);
  await terminal.listed({ agent: 'codex', cwd: desk.project, parent: about(shortId) });
  expect(desk.commands().join()).not.toContain('Shelf');

  // A real model need not ask, since Codex's sandbox can read the file.
  const [file] = /\S+handoff\.md/.exec(desk.commands().join('\n'));
  const { stdout } = await desk.machine.run(['codex', 'sandbox', '--', 'cat', file], { cwd: desk.project });
  expect(stdout).toContain(NOTES.at(-1));
});

test('Claude takes the file in without a question', async () => {
  const { terminal, since } = await handTo(CLAUDE);
  await terminal.shows('Answer to This');
  expect(notesSent(since)).toHaveLength(NOTES.length);
});
