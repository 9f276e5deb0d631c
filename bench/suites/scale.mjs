// The largest cases that people report. Each is made, measured and removed.
import { spawn } from 'node:child_process';
import { writeHistory, writeHugeSession } from '../history/write.mjs';
import { claudeSessions, Home } from '../measure.mjs';
import { allOf, atMost, timesNode } from '../scores.mjs';

/** What "barely changes" is taken to mean. */
const BARELY = 1.5;

function timeCommands(path, count) {
  const home = new Home(path);
  const truth = writeHistory(path, count, { short: true });
  const [past, ...running] = claudeSessions(truth, 6);
  home.startAgents(running);
  const ms = (args, options) => home.timeAgentps(args.split(' '), { runs: 5, ...options }).ms;
  const times = {
    '`list --json`, no cache': ms('list --json', { runs: 3, before: home.dropCache }),
    '`index`': ms('index', { runs: 1, before: home.dropCache }),
    ...Object.fromEntries(
      ['list', 'list --json', 'search bababa', 'usage', 'du', 'delete --orphans --dry-run'].map((args) => [
        `\`${args}\``,
        ms(args),
      ]),
    ),
    '`show`': ms(`show ${past.id}`),
    '`resume --print`': ms(`resume ${past.id} --in . --print`),
  };
  const live = Object.fromEntries(['status', 'list --live'].map((args) => [`\`${args}\``, ms(args, { runs: 15 })]));
  home.dropCache();
  const peakMb = Math.max(...[['--json'], ['--json'], []].map((args) => home.profile('list', ...args).peakMb));
  home.remove();
  return { times, live, peakMb };
}

export function many(scratch) {
  const [few, lots] = [5000, 50_000].map((count) => timeCommands(`${scratch}/many`, count));
  for (const [kind, limit] of Object.entries({ times: 11, live: BARELY })) {
    for (const [what, ms] of Object.entries(lots[kind])) {
      atMost(what, ms / few[kind][what], limit, '×', `${ms.toFixed(0)} ms`);
    }
  }
  atMost('Peak memory of `list`', lots.peakMb, 400, ' MB');
}

export function huge(scratch) {
  const home = new Home(`${scratch}/huge`);
  writeHistory(home.path, 100);
  const listing = () => home.timeAgentps(['list', '--json'], { before: home.dropCache }).times;
  const before = listing();
  const id = writeHugeSession(home.path, 5e9, 55e6);
  atMost('`list` with no cache, against the same without it', listing() / before, BARELY, '×');
  for (const args of [['index'], ['show', id]]) {
    const { peakMb, ms } = home.profile(...args);
    atMost(`Peak memory of \`${args[0]}\``, peakMb, 500, ' MB', `in ${(ms / 1000).toFixed(0)} s`);
  }
  home.remove();
}

export function compact(scratch) {
  const home = new Home(`${scratch}/compact`);
  const id = writeHugeSession(home.path, 1e9);
  const { peakMb, ms } = home.profile('compact', id, '--yes');
  atMost('Peak memory', peakMb, 200, ' MB', `in ${(ms / 1000).toFixed(0)} s`);
  allOf('Sessions compacted', home.json('trash').length, 1);
  home.remove();
}

export function processes(scratch) {
  const home = new Home(`${scratch}/processes`);
  const truth = writeHistory(home.path, 5000, { short: true });
  home.startAgents(claudeSessions(truth, 40));
  const others = Array.from({ length: 1960 }, () => spawn('sleep', ['infinity'], { stdio: 'ignore' }));
  allOf('Agents found', home.json('list', '--live').length, 40);
  timesNode('`list --live`', home.timeAgentps(['list', '--live']), 8);
  for (const other of others) other.kill('SIGKILL');
  home.remove();
}
