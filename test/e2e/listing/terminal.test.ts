// What a person sees, in a real terminal.
import { describe, expect } from 'vitest';
import { hasTmux, test } from '../../support/machine.ts';
import { startClaude, startTmux } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, geminiSession, HOUR, opencodeSession } from '../../support/stores.ts';

/** The lines that a command leaves on the screen, and the same with their colours. */
async function onScreen(tmux, command) {
  const { pane } = await tmux.open(`${command}; echo FINISHED; cat`);
  await tmux.shows(pane, 'FINISHED');
  return {
    lines: (await tmux.screen(pane)).split('\n').slice(0, -1),
    painted: await tmux.run('capture-pane', '-p', '-e', '-t', pane),
  };
}

const cellsOf = (text) => [...text].length + (text.match(/[\u3040-\u9fff\p{Emoji_Presentation}]/gu)?.length ?? 0);
const placeOf = (line, text) => cellsOf(line.slice(0, line.indexOf(text)));

async function busyDay(machine) {
  const running = claudeSession(machine, {
    prompt: 'Move the billing service to the new queue, and keep the old one alive for a week',
  });
  await startClaude(machine, running, { entry: { status: 'waiting' } });
  codexSession(machine, {
    cwd: 'src/顧客/請求書の生成と送信のための長い名前/web',
    prompt: '請求書の生成を直してください'.repeat(5),
  });
  geminiSession(machine, { cwd: 'src/🚀', prompt: `Ship it ${'🎉'.repeat(60)}` });
  opencodeSession(machine, { prompt: 'Short' });
  return machine.json('list');
}

test('in a directory that has been removed, a path still means that directory', async ({ machine }) => {
  const { id } = claudeSession(machine, { cwd: 'src/app/old' });
  claudeSession(machine);
  const inRemoved = (command) => machine.sh(`mkdir -p src/app/old && cd src/app/old && rmdir "$PWD" && ${command}`);
  for (const command of ['agentps list -q .', 'agentps search build --cwd . --json'])
    expect(await inRemoved(command)).toMatchObject({ status: 0, stdout: expect.stringContaining(id), stderr: '' });
  expect((await inRemoved('agentps list -q .')).stdout).toBe(`${id}\n`);
  expect(await inRemoved('PWD=$HOME agentps list .')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^agentps: the current directory has been removed.*\n$/),
  });
});

describe.skipIf(!hasTmux)('in tmux', () => {
  test('a program after it in a pipe keeps the modes that it gave the terminal', async ({ machine }) => {
    const reader = 'read -r first; stty -icanon </dev/tty; cat >/dev/null; stty </dev/tty';
    // Its output is more than a pipe holds, so it cannot end before the reader has set the mode.
    const { id } = claudeSession(machine, { reply: 'Long line.\n'.repeat(20_000) });
    const { lines } = await onScreen(await startTmux(machine), `agentps export ${id} | (${reader})`);
    expect(lines.join(' ')).toContain('-icanon');
  });

  test.for([
    [40, 'AGENT STATUS CWD SESSION TITLE'],
    [80, 'AGENT STATUS IDLE CWD SESSION ASKS TITLE'],
    [160, 'AGENT PID S STATUS USER LAST_USED AGE IDLE CTX% BRANCH CWD SESSION WHERE ASKS TITLE'],
  ])('at %i columns each row is one line, and the columns line up', async ([columns, names], { machine }) => {
    const rows = await busyDay(machine);
    const [header, ...lines] = (await onScreen(await startTmux(machine, { columns }), 'agentps list')).lines;
    expect(header.split(/ +/).join(' ')).toBe(names);
    expect(lines).toHaveLength(rows.length);
    for (const [at, row] of rows.entries()) expect(placeOf(lines[at], row.short_id)).toBe(header.indexOf('SESSION'));
    if (columns < 80) return;
    const text = lines.join('\n');
    expect(text).toMatch(/ ~\/src\/app .* Move the billing se.*…$/m);
    expect(text).toMatch(/ ….*名前\/web .* 請求書の生成.*…$/m);
    expect(text).toMatch(/ Ship it (🎉)+…$/mu);
  });

  test('a last line counts the rows that do not fit, and says how to see them', async ({ machine }) => {
    for (let n = 0; n < 20; n++) claudeSession(machine, { at: Date.now() - n * HOUR, prompt: `Task ${n}` });
    const tmux = await startTmux(machine, { columns: 80, rows: 12 });
    const { lines } = await onScreen(tmux, 'agentps list');
    expect(lines[0]).toMatch(/^AGENT/);
    expect(lines.slice(-2)).toEqual([
      expect.stringMatching(/Task 7$/),
      '12 more rows: add --limit all, or pipe to less',
    ]);
    expect((await onScreen(tmux, 'agentps --limit all')).lines.at(-1)).toMatch(/Task 19$/);
  });

  test('a tall window gets a short tail of the past, unless more is asked for', async ({ machine }) => {
    for (let n = 0; n < 20; n++) claudeSession(machine, { at: Date.now() - n * HOUR, prompt: `Task ${n}` });
    const tmux = await startTmux(machine, { columns: 80, rows: 40 });
    expect((await onScreen(tmux, 'agentps list')).lines.at(-1)).toMatch(/^10 more rows/);
    expect((await onScreen(tmux, 'agentps list --since 7d')).lines.at(-1)).toMatch(/Task 19$/);
  });

  test('NO_COLOR takes the colours and changes nothing else', async ({ machine }) => {
    await busyDay(machine);
    const tmux = await startTmux(machine);
    const command = 'agentps --columns agent,status,session,title';
    const [usual, plain] = [await onScreen(tmux, command), await onScreen(tmux, `NO_COLOR=1 ${command}`)];
    expect(usual.painted).toContain('\x1b[31mblocked');
    expect(plain.painted).not.toContain('\x1b');
    expect(plain.lines).toEqual(usual.lines);
  });
});

test('a short report, which cli-table3 draws, looks the same as a long one, which is padded', async ({ machine }) => {
  const texts = ['顧客/請求書の生成と送信 🎉', 'cafe\u0301 👨‍👩‍👧 ❤️ 🇯🇵', 'ｶﾞｲﾄﾞ/हिन्दी/ภาษาไทย', '© ✔ ↔ 🫠 ▶ 1️⃣'];
  const report = async (copies) => {
    for (const text of Array(copies).fill(texts).flat()) claudeSession(machine, { cwd: `src/${text}`, prompt: text });
    await machine.agentps('delete', '--yes', './src');
    const { stdout } = await machine.agentps('trash');
    return stdout
      .trimEnd()
      .split('\n')
      .map((line) => line.replace(/ +\d+s /, ' 0s '));
  };
  const short = await report(1);
  expect(short).toHaveLength(5);
  const long = await report(7);
  expect(long).toHaveLength(33);
  expect(long).toEqual(expect.arrayContaining(short));
});
