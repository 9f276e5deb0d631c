// The commands on a heavy user's history. They share it, and the one that takes sessions away comes last.
import { writeFileSync } from 'node:fs';
import { writeHistory } from '../history/write.mjs';
import { AGENTPS, BARE_NODE, claudeSessions, Home, median } from '../measure.mjs';
import { allOf, atMost, faster, note, timesNode, timesOther } from '../scores.mjs';
import { measureServe } from '../serve.mjs';
import { measureTop } from '../top.mjs';

const SESSIONS = 5000;
const RUNNING = 5;
const CCUSAGE = ['ccusage', 'daily', '--offline'];
const TOKSCALE = ['tokscale', 'models'];
let shared;

function history(scratch) {
  shared ??= { home: new Home(`${scratch}/everyday`), truth: writeHistory(`${scratch}/everyday`, SESSIONS) };
  return shared;
}

export function list(scratch) {
  const { home, truth } = history(scratch);
  home.startAgents(claudeSessions(truth, RUNNING));
  note('Size of the history', truth.bytes / 1e9, 'GB');
  note('`node -e 0`', home.time(BARE_NODE).ms, 'ms');
  timesNode('`list --json`, no cache', home.timeAgentps(['list', '--json'], { before: home.dropCache }), 22);
  writeFileSync(`${scratch}/rows.json`, JSON.stringify(home.json('list')));
  const least = [process.execPath, `${import.meta.dirname}/../least.cjs`, `${scratch}/rows.json`];
  const listing = home.timeAgentps(['list', '--json'], { runs: 41, against: least });
  timesOther('`list --json`, against a bare script that only stats and prints', listing, 1.15);
  timesNode('`list --live`', home.timeAgentps(['list', '--live']), 4.5);
  timesNode('`status`', home.timeAgentps(['status'], { runs: 31 }), 3);
  note('`status` with the cost of today', home.timeAgentps(['status', '--format', '{cost_today}']).times, '×');
  const oneStore = home.timeAgentps(['list', '--agent', 'pi'], { runs: 31, against: [...AGENTPS, 'status'] });
  timesOther('`list --agent pi`, against `status`', oneStore, 1.2);
  timesNode(
    '`resume --print`',
    home.timeAgentps(['resume', claudeSessions(truth).at(-1).id, '--in', '.', '--print']),
    4.5,
  );
  home.dropCache();
  const peaks = [home.profile('list', '--json'), home.profile('list', '--json')].map(({ peakMb }) => peakMb);
  atMost('Peak memory of `list --json`', Math.max(...peaks), 150, ' MB');
  allOf('Sessions listed', home.json('list').length, SESSIONS);
  allOf('Running ones found', home.json('list', '--live').length, RUNNING);
  home.stopAgents();
}

export function index(scratch) {
  const { home, truth } = history(scratch);
  const ccusage = home.time(CCUSAGE, { runs: 3 }).ms;
  home.run(TOKSCALE);
  const tokscale = home.time(TOKSCALE, { runs: 3 }).ms;
  note('`ccusage daily --offline`', ccusage, 'ms');
  note('`tokscale models`, warm', tokscale, 'ms');

  const builds = [1, 2, 3].map(() => home.dropCache() ?? home.profile('index'));
  const build = median(builds.map(({ ms }) => ms));
  atMost('First `index`, against ccusage', build / ccusage, 5, '×', `${(build / 1000).toFixed(1)} s`);
  atMost('Its peak memory', Math.max(...builds.map(({ peakMb }) => peakMb)), 400, ' MB');
  faster('`usage`, against ccusage', home.timeAgentps(['usage'], { runs: 7, against: CCUSAGE }), 8);
  faster('`usage`, against tokscale', home.timeAgentps(['usage'], { runs: 7, against: TOKSCALE }), 5);
  const planted = Object.entries(truth.planted);
  timesNode('`search`', home.timeAgentps(['search', planted[0][0]]), 7);
  const misspelt = planted[0][0].replace('wq', 'qw');
  timesNode('A forgiving `search`', home.timeAgentps(['search', '--fuzzy', misspelt, 'testing', 'xylophone']), 9);
  const lastDays = ['log', '--since', '2026-12-18'];
  timesNode('`log` of two days', home.timeAgentps(lastDays), 9);
  const { cwd, files } = home
    .json(...lastDays)
    .flatMap(({ sessions }) => sessions)
    .find(({ files }) => files.length > 0);
  timesNode('`blame` of a file', home.timeAgentps(['blame', `${cwd}/${files[0]}`]), 9);
  timesOther(
    '`list --cost`, against `usage`',
    home.timeAgentps(['list', '--cost'], { against: [...AGENTPS, 'usage'] }),
    1.3,
  );
  atMost('`doctor`', home.timeAgentps(['doctor'], { runs: 5 }).ms, 1000, ' ms');

  const { tokens } = home.json('usage').total;
  allOf(
    'Token totals that are right',
    Object.keys(truth.tokens).filter((key) => tokens[key] === truth.tokens[key]).length,
    4,
  );
  const found = planted.filter(([word, id]) => `${home.json('search', word).map(({ session }) => session)}` === id);
  allOf('Planted words that find their one session', found.length, planted.length);
}

export async function top(scratch) {
  const { home, truth } = history(scratch);
  home.startAgents(claudeSessions(truth, RUNNING));
  // With no index, the search has to build one while keys are timed.
  home.dropCache();
  const bare = home.time(BARE_NODE).ms;
  const figures = await measureTop({ agentps: AGENTPS, home: home.path });
  timesNode('First frame', { ms: figures.firstFrameMs, times: figures.firstFrameMs / bare }, 8);
  atMost('A key drawn, also while indexing', figures.keyMs, 16, ' ms');
  atMost('A key drawn while filtering', figures.filterKeyMs, 16, ' ms');
  atMost('Share of a core when idle', figures.idleCpuPercent, 2, '%');
  atMost('Growth of memory', figures.rssGrowthMb, 20, ' MB', `over ${figures.refreshes} refreshes`);
  atMost('Viewer open on a 500 MB transcript', figures.viewerMs, 500, ' ms');
  atMost('Memory then', figures.viewerRssMb, 250, ' MB');
  home.stopAgents();
}

export async function serve(scratch) {
  const { home, truth } = history(scratch);
  home.startAgents(claudeSessions(truth, RUNNING));
  home.json('index');
  const figures = await measureServe({ agentps: AGENTPS, home: home.path });
  home.stopAgents();
  atMost('First screen, of the inbox', figures.inboxMs, 1000, ' ms');
  atMost('First screen, of all sessions', figures.listMs, 1000, ' ms');
  allOf('Requests answered, from 50 clients in 30 s', figures.requests - figures.errors, figures.requests);
  atMost('Median answer', figures.p50Ms, 250, ' ms');
  note('99th percentile', figures.p99Ms, 'ms');
  atMost(
    'Growth of memory',
    figures.rssLateMb - figures.rssEarlyMb,
    30,
    ' MB',
    `to ${figures.rssLateMb.toFixed(0)} MB`,
  );
}

export function housekeeping(scratch) {
  const { home } = history(scratch);
  home.json('index');
  timesNode('`du`', home.timeAgentps(['du']), 12);
  const rows = home.json('list').sort((a, b) => a.last_used - b.last_used);
  const cutoff = new Date(rows[1000].last_used * 1000).toISOString();
  const bare = home.time(BARE_NODE).ms;
  const { ms } = home.run([...AGENTPS, 'prune', '--older-than', cutoff, '--yes']);
  timesNode('`prune` of 1,000', { ms, times: ms / bare }, 100);
  allOf('Sessions in the trash', home.json('trash').length, 1000);
}

export function removeHistory() {
  shared?.home.remove();
  shared = undefined;
}
