// Every action, on a history and on one ten times its size.
import { appendFileSync, mkdirSync } from 'node:fs';
import { writeHistory } from '../history/write.mjs';
import { AGENTPS, Home } from '../measure.mjs';
import { atMost } from '../scores.mjs';

const SIZES = [300, 3000];

function timeActions(path, count) {
  const home = new Home(path);
  const { sessions } = writeHistory(path, count, { short: true });
  const ids = sessions.map(({ id }) => id);
  const namings = sessions.filter(({ agent }) => agent === 'codex').map(({ id }) => ({ id, thread_name: id }));
  appendFileSync(`${path}/.codex/session_index.jsonl`, namings.map((line) => `${JSON.stringify(line)}\n`).join(''));
  mkdirSync(`${path}/work`);
  home.json('index');

  const times = {};
  const time = (what, line, ...more) => {
    const { ms, stdout } = home.run([...AGENTPS, ...line.split(' '), ...more]);
    // Only some of the sessions have output to compact. An action that takes next to none is no measurement.
    const done = Number(/(\d+) sessions/.exec(String(stdout).trimEnd().split('\n').at(-1))?.[1]);
    if (!(done > count / 10)) throw new Error(`${line} took only ${done} of ${count} sessions`);
    times[what] = ms;
  };
  time('`pin` by id', 'pin', ...ids);
  time('`unpin` by id', 'unpin', ...ids);
  time('`mv`', 'mv src work --yes');
  time('`restore --last` of that', 'restore --last --yes');
  time('`compact`', 'compact --agent claude --min-size 1 --yes');
  time('`restore --last` of that compaction', 'restore --last --yes');
  time('`delete` by id', 'delete --yes', ...ids);
  time('`restore` by id', 'restore', ...ids);
  time('`prune`', 'prune ./src --yes');
  time('`restore --last` of that prune', 'restore --last --yes');
  time('`trash empty`', 'trash empty --yes');
  time('`delete --purge`', 'delete ./src --purge --yes');
  home.remove();
  return times;
}

export function actions(scratch) {
  const [few, lots] = SIZES.map((count) => timeActions(`${scratch}/actions`, count));
  for (const [what, ms] of Object.entries(lots)) atMost(what, ms / few[what], 12, '×', `${ms.toFixed(0)} ms`);
}
