import { describe, expect, test } from 'vitest';
import { CLAUDE } from './support/claude.ts';
import { CODEX } from './support/codex.ts';
import { COPILOT } from './support/copilot.ts';
import { CRUSH } from './support/crush.ts';
import { useDesk } from './support/desk.ts';
import { GEMINI } from './support/gemini.ts';
import { PI } from './support/pi.ts';
import { QWEN } from './support/qwen.ts';
import { startsAndRevives } from './support/starting.ts';

const toolsIn = (request) => JSON.stringify(JSON.parse(request).tools);

describe.for([
  {
    ...CLAUDE,
    narrowedBy: ['--disallowedTools', 'Write'],
    isNarrowed: (request) => !toolsIn(request).includes('"name":"Write"'),
  },
  {
    ...CODEX,
    narrowedBy: ['-s', 'read-only'],
    isNarrowed: (request) => [...request.matchAll(/`sandbox_mode` is `([\w-]+)`/g)].at(-1)[1] === 'read-only',
  },
  {
    ...GEMINI,
    narrowedBy: ['--approval-mode', 'plan'],
    isNarrowed: (request) => !toolsIn(request).includes('"name":"run_shell_command"'),
  },
  QWEN,
  PI,
  { ...COPILOT, forks: false },
])('$command', (agent) => startsAndRevives(useDesk(agent)));

describe('crush', () => {
  const desk = useDesk(CRUSH);

  test('new starts it, and refuses a prompt that it cannot take', async () => {
    expect(await desk.machine.agentps('new', 'crush', 'hello')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no first prompt'),
    });
    expect(await desk.agentps('new', 'crush', '--window', '--in', desk.project)).toMatchObject([
      { agent: 'crush', cwd: desk.project, pane: 'agentps:0.0' },
    ]);
  });
});
