import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { isFilter } from '../../../src/ui/cli/command.ts';
import { COMMANDS, loadCommands } from '../../../src/ui/cli/commands.ts';
import { hasTmux, PROJECT, test } from '../../support/machine.ts';
import { startClaude, startTmux } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

const has = (program) => spawnSync(program, ['--version']).status === 0;
const idOf = (start) => `${start}-0000-4000-8000-000000000000`;
const TITLE = '$(touch pwned) `touch pwned` a:b \\n 100%F * !!';

const SHELLS = {
  bash: { file: '.bashrc', setUp: 'PS1="> "; eval "$(agentps completion bash)"', list: ['Tab', 'Tab'] },
  zsh: {
    file: '.zshrc',
    setUp: 'PS1="> "; autoload compinit; compinit -u -D; source <(agentps completion zsh)',
    list: ['Tab'],
  },
  fish: {
    file: '.config/fish/config.fish',
    setUp: 'function fish_prompt; echo "> "; end; set fish_autosuggestion_enabled 0; agentps completion fish | source',
    list: ['Tab'],
  },
};

test.for(Object.keys(SHELLS))('%s completes, and shows a title as text', async (shell, { machine, skip }) => {
  skip(!hasTmux || !has(shell), `needs tmux and ${shell}`);
  const { file, setUp, list } = SHELLS[shell];
  claudeSession(machine, { id: idOf('abc11111'), title: TITLE });
  claudeSession(machine, { id: idOf('abc22222'), title: 'Plain' });
  machine.write(file, `${setUp}\necho ready\n`);
  // Without this, fish would first make completions from every man page.
  for (const base of ['.local/share', '.cache']) machine.mkdir(`${base}/fish/generated_completions`);
  const tmux = await startTmux(machine);
  const { pane } = await tmux.open(shell);
  await tmux.shows(pane, 'ready');
  const type = (...keys) => tmux.run('send-keys', '-t', pane, ...keys);

  await type('agentps sho', 'Tab', 'abc', ...list);
  await tmux.shows(pane, `claude: ${TITLE}`);
  await tmux.shows(pane, 'claude: Plain');
  await type('1', 'Tab', '--fol', 'Tab', 'src');
  await tmux.shows(pane, '> agentps show abc11111 --follow src');
  await type('C-u', 'agentps list --agent=claude,code', 'Tab', '--status blo', 'Tab', '--cwd sr', 'Tab');
  await tmux.shows(pane, '> agentps list --agent=claude,codex --status blocked --cwd src/');
  expect(existsSync(machine.path('pwned'))).toBe(false);
});

test('what is offered follows the command', async ({ machine }) => {
  const offered = async (...typed) =>
    (await machine.agentps('completion', 'fish', '--', ...typed)).stdout.match(/^[^\t\n]+/gm) ?? [];
  await startClaude(machine, claudeSession(machine, { id: idOf('aaaa1111') }));
  claudeSession(machine, { id: idOf('bbbb2222') });
  await machine.agentps('delete', '-y', claudeSession(machine, { id: idOf('cccc3333') }).id);
  claudeSession(machine, { id: 'dd;touch' });

  expect((await offered('--config', 'list', '')).sort()).toEqual(Object.keys(COMMANDS).sort());
  expect(await offered('resume', '')).toEqual(['aaaa1111', 'bbbb2222']);
  expect(await offered('show', '-n', '5', 'bbbb2222-')).toEqual([idOf('bbbb2222')]);
  expect(await offered('kill', '-y', 'aaaa1111', '')).toEqual(['aaaa1111']);
  expect(await offered('restore', '')).toEqual(['cccc3333']);
  expect(await offered('rename', 'aaaa1111', '')).toEqual([]);
  expect(await offered('mv', 'src', '')).toEqual([':files']);
  expect(await offered('completion', '')).toEqual(['bash', 'zsh', 'fish']);
  expect(await machine.agentps('completion', 'csh')).toMatchObject({ status: 2, stdout: '' });
});

test('the man page has every command, option and example, and roff finds no fault in it', async ({ skip }) => {
  skip(!has('groff'), 'needs groff');
  const { man } = JSON.parse(readFileSync(`${PROJECT}/package.json`, 'utf8'));
  const options = ['-man', '-ww', '-Tutf8', '-P-cbou', '-rLL=200n'];
  const { stdout, stderr } = spawnSync('groff', [...options, `${PROJECT}/${man}`], { encoding: 'utf8' });
  expect(stderr).toBe('');
  for (const [name, { options, examples }] of await loadCommands()) {
    const section = stdout.split(/^ {3}(?=agentps)/m).find((part) => part.startsWith(`agentps ${name}`));
    expect(examples, name).not.toEqual([]);
    for (const option of Object.entries(options))
      expect(isFilter(option) ? stdout : section).toContain(`--${option[0]}`);
    for (const [line] of examples) expect(section).toContain(line);
  }
});
