import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { contentsOf } from '../support/actions.ts';
import { CLAUDE } from './support/claude.ts';
import { about, useDesk } from './support/desk.ts';

const desk = useDesk({ ...CLAUDE, packages: ['@anthropic-ai/claude-code@2.0.77'] });

test('a sub-agent of 2.0 is searched, counted, deleted and restored with its session', async () => {
  const input = { description: 'Look', prompt: 'topic-capybara look', subagent_type: 'general-purpose' };
  const prompt = `topic-old ${desk.model.script('delegate', { tools: [{ name: 'Task', input }] })}`;
  const { session, session_path } = await desk.pastSession(prompt);
  const folder = dirname(session_path);
  expect(readdirSync(folder).join()).toContain('agent-');
  expect(await desk.agentps('search', 'Answer to topic-capybara')).toMatchObject([{ session }]);
  expect((await desk.agentps('show', session)).tokens.input).toBeGreaterThanOrEqual(300);

  const all = contentsOf(desk.machine, '.claude/projects');
  await desk.agentps('delete', '-y', session);
  expect(readdirSync(folder)).toEqual([]);
  await desk.agentps('restore', session);
  expect(contentsOf(desk.machine, '.claude/projects')).toEqual(all);
});

test('a running 2.0 is matched, and a prompt that it took from its queue is read', async () => {
  const terminal = await (await desk.terminal('old')).launch('claude --allowedTools Bash');
  const slow = 'topic-slow run: while test ! -e go; do sleep 0.2; done';
  await terminal.send(slow);
  const { session } = await terminal.listed({ title: about('topic-slow'), match: 'inferred' });
  await terminal.enter('topic-queued skip the narwhal');
  await terminal.shows('queued messages');
  desk.machine.write(`${desk.project}/go`, '');
  await terminal.shows('Answer to');
  const steps = () => desk.agentps('show', session, '--transcript');
  await desk.eventually(async () => (await steps()).at(-1).type).toBe('reply');
  const prompts = (await steps()).filter(({ type }) => type === 'prompt');
  expect(prompts).toMatchObject([{ text: slow }, { text: 'topic-queued skip the narwhal' }]);
});
