// Escapes, bidi marks and secrets, wherever a store can hold them, through every output.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { filesUnder, NAMES, oneOfEach } from '../../support/damage.ts';
import { AGENTPS, test } from '../../support/machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

const CONTROLS = '\x1b]0;x\x07\x9b2J\u202e\u2066\u2028\r\b';
const SECRET = `ghp_${'Zq7'.repeat(12)}`;
const NASTY = `a${CONTROLS} ${SECRET}`;
const controlsIn = (text) => [...CONTROLS].filter((char) => /\P{ASCII}|\p{Cc}/u.test(char) && text.includes(char));

test('no output has a control character or a secret, and no cache has a secret', async ({ machine }) => {
  const folder = `src/-rf\n${CONTROLS}`;
  oneOfEach(machine, folder, { prompt: `Fix ${NASTY}`, reply: `Quince ${NASTY}` });
  const session = claudeSession(machine, {
    id: `-x\n${CONTROLS}abcd1234`,
    cwd: folder,
    ...Object.fromEntries(['title', 'branch', 'model', 'mode'].map((key) => [key, NASTY])),
    records: (make) => [
      make.tool(NASTY, { command: NASTY }, { model: NASTY, version: NASTY, gitBranch: NASTY }),
      make.tool('Write', { file_path: NASTY }, { model: NASTY }),
      make.result(NASTY, { is_error: true }),
      make.line('system', { subtype: 'bridge_status', url: `https://example.com/?token=${SECRET}${CONTROLS}` }),
    ],
  });
  await startClaude(machine, session, { entry: { status: 'waiting', waitingFor: NASTY } });
  const check = async (line, status = 0) => {
    const result = await machine.agentps(...line.split(' '));
    const text = result.stdout + result.stderr;
    expect.soft([result.status, text.length > 0], `${line}: ${result.stderr}`).toEqual([status, true]);
    expect.soft(controlsIn(text), line).toEqual([]);
    expect.soft(text, line).not.toContain('Zq7');
    return result.stdout;
  };

  const watch = await machine.start([...AGENTPS, 'watch', '--initial']);
  await watch.prints('"started"');
  await machine.run(['kill', `${watch.pid}`]);
  expect(controlsIn(watch.stdout)).toEqual([]);
  expect.soft(watch.stdout).not.toContain('Zq7');
  const lines = [
    ...['list --columns +model,branch', 'show abcd1234', 'show abcd1234 --json', 'show abcd1234 --transcript'],
    ...['search quince', 'usage --by model', 'handoff abcd1234', 'doctor', 'completion bash -- show '],
  ];
  for (const line of lines) await check(line);
  for (const path of filesUnder(machine.path('.cache')))
    expect.soft(readFileSync(path, 'latin1').toLowerCase().includes('zq7'), path).toBe(false);

  await check('delete src/ --yes');
  expect((await check('trash')).trimEnd().split('\n')).toHaveLength(1 + NAMES.length);
});
