// Each agent is given the server with the very line that the docs have for it.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/machine.ts';
import { codexSession } from '../support/stores.ts';
import { CLAUDE } from './support/claude.ts';
import { CODEX } from './support/codex.ts';
import { useDesk } from './support/desk.ts';
import { GEMINI } from './support/gemini.ts';
import { OPENCODE } from './support/opencode.ts';

const desk = useDesk(CLAUDE);
const DOCS = readFileSync(`${PROJECT}/docs/for-agents.md`, 'utf8');

async function addTo(name) {
  const [, line] = new RegExp(`\\| ${name} +\\| \`(.+)\``).exec(DOCS);
  expect(await desk.machine.sh(line)).toMatchObject({ status: 0 });
}

test('Claude calls search_sessions, and its model receives the hit', async () => {
  const { id } = codexSession(desk.machine, { cwd: 'src/zoo', prompt: 'Weigh the walrus on Tuesday' });
  await addTo('Claude Code');
  const tool = 'mcp__agentps__search_sessions';
  const job = await desk.start(['-p', `topic-ask call: ${tool} query=walrus&agent=codex`, '--allowedTools', tool]);
  expect(await job.ended).toMatchObject({ status: 0 });

  const blocks = desk.model
    .requests()
    .flatMap(({ body }) => JSON.parse(body).messages.flatMap(({ content }) => content));
  const [{ text }] = blocks.find(({ type }) => type === 'tool_result').content;
  expect(JSON.parse(text).sessions).toMatchObject([{ session: id, snippets: ['Weigh the walrus on Tuesday'] }]);
});

// Codex does not wait for a server that is optional. Without a terminal, Gemini hides the tools that it would ask about.
test.for([
  ['Codex', CODEX, ['-c', 'mcp_servers.agentps.required=true']],
  ['Gemini CLI', GEMINI, ['--yolo']],
  ['opencode 1', { ...OPENCODE, packages: ['opencode-ai@1.19.5'] }, []],
])('%s offers the tools to its model', async ([name, agent, options]) => {
  await desk.add(agent);
  await addTo(name);
  const topic = `topic-${agent.command}`;
  const argv = [agent.command, ...options, ...agent.headless(`${topic} hello`)];
  expect(await desk.machine.run(argv, { cwd: desk.project })).toMatchObject({ status: 0 });
  // Codex names the server alone, until its model looks for a tool.
  expect(await desk.model.receives(topic)).toMatch(/agentps_search_sessions|- mcp__agentps/);
});

test('opencode 2 connects', async () => {
  await desk.add({ ...OPENCODE, packages: ['@opencode/cli@2.2.5'] });
  await addTo('opencode 2');
  await desk.eventually(async () => (await desk.machine.sh('opencode mcp list')).stdout).toMatch(/agentps\s+connected/);
});
