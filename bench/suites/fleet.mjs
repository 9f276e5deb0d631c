// Twenty stand-ins for Claude in tmux, five of them with a dialog on the screen and its call in their transcript.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeHistory } from '../history/write.mjs';
import { AGENTPS, BARE_NODE, claudeSessions, Home, median } from '../measure.mjs';
import { allOf, atMost, note, timesNode } from '../scores.mjs';
import { measureIdleTop } from '../top.mjs';

const [AGENTS, BLOCKED, ANSWERS] = [20, 5, 15];
const COMMAND = 'rm -rf node_modules && npm ci';

/** It notes the time of each key, shows its input box for a moment, and asks again. */
const STAND_IN = String.raw`
rule=$(printf '─%.0s' {1..100}); dashes=$(printf '╌%.0s' {1..100})
earlier() { printf '\e[H\e[2J'; for n in {1..25}; do printf '\e[38;5;248m● Line %s of the conversation\e[0m\n' $n; done; }
rest() { earlier; printf '%s\n❯ \n%s\n  ? for shortcuts\e[2A\e[3G' $rule $rule; }
ask() {
  earlier; printf '%s\n Bash command\n%s\n %s\n%s\n' $rule $dashes '${COMMAND}' $dashes
  printf ' Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n esc to cancel\e[3A\e[2G'
}
while :; do $1; read -rsn1 || exit; echo $EPOCHREALTIME >"$HOME/key"; rest; read -rt 0.3; done`;

function startFleet(home, sessions) {
  writeFileSync(`${home.path}/stand-in`, STAND_IN);
  mkdirSync(`${home.path}/.claude/sessions`, { recursive: true });
  for (const [at, { id, cwd, path }] of sessions.entries()) {
    mkdirSync(cwd, { recursive: true });
    const isBlocked = at < BLOCKED;
    const command = ['bash', '-c', `exec -a claude bash ${home.path}/stand-in ${isBlocked ? 'ask' : 'rest'}`];
    const window = ['new-session', '-d', '-x', '120', '-y', '40', '-P', '-F', '#{pane_pid}'];
    const env = { ...process.env, HOME: home.path };
    const pid = Number(execFileSync('tmux', ['-u', '-f', '/dev/null', ...window, ...command], { env }));
    const procStart = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')[19];
    const entry = { pid, sessionId: id, cwd, procStart, kind: 'interactive', status: isBlocked ? 'waiting' : 'idle' };
    writeFileSync(`${home.path}/.claude/sessions/${pid}.json`, JSON.stringify(entry));
    const call = { type: 'tool_use', id: `call-${at}`, name: 'Bash', input: { command: COMMAND } };
    const content = [isBlocked ? call : { type: 'text', text: 'Done.' }];
    const message = { role: 'assistant', model: 'claude-sonnet-4-5', content };
    appendFileSync(path, `${JSON.stringify({ type: 'assistant', message, timestamp: new Date().toISOString() })}\n`);
  }
}

async function timeAnswers(home, id) {
  const [own, bare] = [[], []];
  for (let run = 0; run < ANSWERS; run++) {
    await sleep(500);
    bare.push(home.run(BARE_NODE).ms);
    const began = performance.timeOrigin + performance.now();
    home.run([...AGENTPS, 'answer', id, 'yes']);
    own.push(Number(readFileSync(`${home.path}/key`, 'utf8')) * 1000 - began);
  }
  return { ms: median(own), times: median(own) / median(bare) };
}

export async function fleet(scratch) {
  const home = new Home(`${scratch}/fleet`);
  const sessions = claudeSessions(writeHistory(home.path, 5000), AGENTS);
  startFleet(home, sessions);
  await sleep(1000);
  const isRead = ({ question }) => question?.text === COMMAND && question.options.length === 2;
  allOf('Questions read, with their options', home.json('list').filter(isRead).length, BLOCKED);
  timesNode('`list --live`', home.timeAgentps(['list', '--live'], { runs: 31 }), 5);
  const portable = home.time(['env', 'AGENTPS_PLATFORM=portable', ...AGENTPS, 'list', '--live']);
  timesNode('`list --live` on the portable platform', portable, 12);
  note('`status`', home.timeAgentps(['status'], { runs: 31 }).times, '×');
  timesNode('`answer`, until its key arrives', await timeAnswers(home, sessions[0].id), 6);
  atMost('`top`, idle', await measureIdleTop({ agentps: AGENTPS, home: home.path }), 2, '% of a core');
  home.run(['tmux', 'kill-server']);
  home.remove();
}
