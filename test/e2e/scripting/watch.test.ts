import { chmodSync, existsSync, renameSync } from 'node:fs';
import { expect } from 'vitest';
import { AGENTPS, eventually, test } from '../../support/machine.ts';
import { registerClaude, startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

const linesOf = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

async function startWatch(machine, ...args) {
  const job = await machine.start([...AGENTPS, 'watch', '-d', '0.05', '--initial', ...args]);
  const events = () => linesOf(job.stdout);
  const story = () => events().map(({ event, previous_status, status }) => `${event} ${previous_status} ${status}`);
  return { job, events, story, tells: (last) => eventually(() => story().at(-1)).toBe(last) };
}

/** A watcher would see a file that is half written. */
async function setStatus(machine, pid, session, status) {
  await registerClaude(machine, pid, session, { status, store: 'staging' });
  renameSync(machine.path(`staging/sessions/${pid}.json`), `${machine.mkdir('.claude/sessions')}/${pid}.json`);
}

test('watch tells a session from start to end, and lost evidence is no ending', async ({ machine }) => {
  const { pid } = await startAgent(machine, 'claude');
  const [all, blocked] = [await startWatch(machine), await startWatch(machine, '--status', 'blocked')];
  await all.tells('started null unknown');
  const session = claudeSession(machine);
  await setStatus(machine, pid, session, 'busy');
  await all.tells('started null working');

  chmodSync(machine.path('.claude/sessions'), 0);
  await all.job.prints('.claude/sessions');
  chmodSync(machine.path('.claude/sessions'), 0o700);
  await setStatus(machine, pid, session, 'waiting');
  await all.tells('status working blocked');
  await eventually(blocked.events).toHaveLength(1);
  machine.write(`.claude/sessions/${pid}.json`, '{"pid":');
  await all.tells('status blocked unknown');
  await machine.signal(pid);
  await all.tells('ended unknown null');

  expect(all.story()).toHaveLength(5);
  expect(all.events().at(-1)).toMatchObject({ session: session.id, live: false, pids: [], previous_pids: [pid] });
  expect(all.job.stderr.match(/agentps:/g)).toHaveLength(1);
  expect(blocked.events()).toMatchObject([{ status: 'blocked' }]);
});

test('--exec gets the fields as variables and the JSON as input, and a failure stops nothing', async ({ machine }) => {
  const title = `$(touch pwned) \`touch pwned\` '; touch pwned; " {title}`;
  const session = claudeSession(machine, { title });
  const { pid } = await startClaude(machine, session);
  const command = 'printf "%s|%s|%s\\n" "$AGENTPS_EVENT" "$AGENTPS_PID" "$AGENTPS_TITLE"; cat >> input; exit 3';
  const { job, events } = await startWatch(machine, `pid:${pid}`, '--exec', command);
  await job.prints(`started|${pid}|${title}\nagentps: the --exec command ended with status 3`);
  await machine.signal(pid);
  await job.prints(`ended||${title}\nagentps:`);
  expect(linesOf(machine.read('input'))).toEqual(events());
  expect(existsSync(machine.path('pwned'))).toBe(false);
});

test('a reader that has gone ends it with success', async ({ machine }) => {
  await startClaude(machine, claudeSession(machine));
  const script = 'mkfifo out; { exec 3<out; } & exec 4>out; wait; agentps watch --initial >&4';
  expect(await machine.sh(script)).toMatchObject({ status: 0, stderr: '' });
});
