// What scripts rely on. Add to these lists, and never take anything from them.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasIsolation, Machine } from '../support/machine.ts';
import { startClaude } from '../support/stand-ins.ts';
import { claudeSession, codexSession } from '../support/stores.ts';

const FILTERS = '--agent= --cwd= --repo= --live --status= --since= --older-than= --orphans';
/** A sign marks an option that takes a value. */
const OPTIONS = {
  list: '--columns= --sort= --limit= --no-headers -q --quiet --all --traces --host= --host-timeout= FILTERS',
  top: '-d --delay= --host= --host-timeout= FILTERS',
  resume: '--print --in= --host= --host-timeout=',
  attach: '--print --host= --host-timeout=',
  kill: '-y --yes --dry-run -9 --force --host= --host-timeout= FILTERS',
  show: '--transcript -n --tail= -f --follow --host= --host-timeout=',
  search: '--file= --limit= --host= --host-timeout= FILTERS',
  usage: '--by= --limits --host= --host-timeout= FILTERS',
  handoff: '--to= --budget= --in= --print',
  rename: '',
  index: '--rebuild --fetch=',
  delete: '-y --yes --dry-run --ask --dupes --purge --host= --host-timeout= FILTERS',
  du: '--by= --limit= FILTERS',
  prune: '-y --yes --dry-run --keep= --larger-than= --empty --archived --purge FILTERS',
  pin: '-y --yes --dry-run',
  unpin: '-y --yes --dry-run',
  mv: '-y --yes --dry-run FILTERS',
  compact: '-y --yes --dry-run --min-size= FILTERS',
  restore: '-y --yes --dry-run --last --host= --host-timeout=',
  trash: '-y --yes --dry-run',
  leftovers: '-y --yes --dry-run --kill -9 --force FILTERS',
  doctor: '--check=',
  status: '--format= --host= --host-timeout= FILTERS',
  wait: '--until= --any --timeout= -d --delay= FILTERS',
  watch: '--exec= --initial -d --delay= FILTERS',
  mcp: '',
  completion: '',
  serve: '--port= --listen= --control --public-url= --cert= --key= --token-file=',
};

const ROW = `agent handler host session short_id session_path title cwd cwd_missing user model git_branch last_used live
  pid pids daemon_pid match evidence state started rss_bytes status where pane pinned`;
const SUM = 'tokens.input tokens.output tokens.cache_read tokens.cache_write cost_usd unpriced_models requests';
const STEP = 'type time text tool activity failed';
const TARGET = 'host agent session pids trash_id title cwd bytes freed_bytes';
const OPENING = 'agent session command argv cwd env';
const under = (parent, keys) => keys.replace(/\S+/g, `${parent}.$&`);
const action = (list) => `dry_run planned done skipped failed ${under(list, TARGET)}`;

/** In order, since some need what an earlier one did. A list stands for its first item. */
const ANSWERS = [
  ['list', 0, ROW],
  ['status', 0, 'live blocked working idle unknown'],
  ['wait', 0, ROW],
  ['search build', 0, `${ROW} snippets`],
  [
    'show PAST',
    0,
    `${ROW} ${SUM} version worktree repository permission_mode origin user_messages assistant_messages bytes
    ${under('activity', 'from to counts')} last_file_written ${under('last_messages', STEP)} last_tools subagents
    remote_control_url resume_command waiting_for current_activity processes`,
  ],
  ['show LIVE', 0, under('processes', 'pid parent_pid command rss_bytes cpu_percent')],
  ['show PAST --transcript', 0, STEP],
  ['usage', 0, `by ${under('rows', `key day ${SUM}`)} ${under('total', SUM)}`],
  ['usage --limits', 0, 'host agent window used_percent window_minutes resets_at observed_at age_seconds'],
  ['index', 0, 'sessions transcripts read complete fetched'],
  ['handoff PAST', 0, 'agent session characters estimated_tokens document'],
  ['handoff PAST --to codex', 0, OPENING],
  ['resume PAST', 0, `${OPENING} trash_id`],
  ['rename PAST Named', 0, ROW],
  [
    'du',
    0,
    `${under('rows', 'kind agent cwd session title sessions bytes estimated_bytes')}
    ${under('total', 'sessions bytes estimated_bytes')} prune.sessions prune.bytes compact.sessions compact.bytes`,
  ],
  [
    'doctor',
    0,
    `versions.agentps cache.level cache.message configuration data
    ${under('agents', 'agent handler store state sessions unlisted expiring program version checked_version findings')}
    ${under('agents.running', 'pids session status match evidence unmatched_because')}`,
  ],
  ['doctor --check claude', 0, 'rule tried failures'],
  ['pin PAST', 0, action('done')],
  ['delete PAST --yes', 1, `${action('skipped')} skipped.code skipped.reason`],
  ['unpin PAST', 0, action('done')],
  ['compact PAST --min-size 0 --dry-run', 0, action('planned')],
  ['mv src/past src/app --dry-run', 0, action('planned')],
  ['delete PAST', 1, action('planned')],
  ['delete nowhere --yes', 1, `${action('failed')} failed.code failed.reason`],
  ['prune src/past --yes', 0, `${action('done')} freed_bytes trash_bytes`],
  ['trash', 0, 'trash_id batch reason host agent handler session short_id title cwd bytes created expires'],
  ['restore PAST', 0, action('done')],
  ['trash empty --yes', 0, action('done')],
  ['leftovers --kill --yes', 0, 'dry_run planned done skipped failed'],
  ['kill LIVE --yes', 0, action('done')],
];

function pathsIn(value, prefix = '') {
  if (Array.isArray(value)) return pathsIn(value[0], prefix);
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [prefix + key, ...pathsIn(inner, `${prefix}${key}.`)]);
}

describe.skipIf(!hasIsolation)('the released contract', () => {
  let machine = null;
  const ids = {};

  beforeAll(async () => {
    machine = new Machine();
    const live = claudeSession(machine);
    const past = claudeSession(machine, { cwd: 'src/past', records: (make) => [make.result('output\n'.repeat(900))] });
    const rate_limits = { primary: { used_percent: 5, window_minutes: 300 } };
    codexSession(machine, { records: (make) => [make.event('token_count', { rate_limits })] });
    Object.assign(ids, { LIVE: live.id, PAST: past.id });
    await startClaude(machine, live);
  });
  afterAll(() => machine.close());

  test.for(Object.entries(OPTIONS))('%s keeps its options, and has examples', async ([command, options]) => {
    const words = `${options.replace('FILTERS', FILTERS)} --json --config=`.trim().split(' ');
    const given = words
      .map((word) => word.replace(/=$/, '=x'))
      .map((word) => (/^-[dn]$/.test(word) ? `${word}=1` : word));
    const { status, stdout, stderr } = await machine.agentps(command, ...given, '--help');
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    for (const word of words) expect(stdout).toMatch(new RegExp(`${word.replace(/=$/, ' +[A-Z]+:')}(?![\\w-])`));
    expect(stdout).toContain('Examples:');
  });

  test.for(ANSWERS)('%s exits %i, and keeps its keys', async ([line, expected, keys]) => {
    const { status, stdout } = await machine.agentps('--json', ...line.split(' ').map((word) => ids[word] ?? word));
    expect(pathsIn(JSON.parse(stdout))).toEqual(expect.arrayContaining(keys.split(/\s+/)));
    expect(status).toBe(expected);
  });

  test.for([
    ['list --nonsense', 2],
    ['nonsense', 2],
    ['list --config missing.toml', 2],
    ['delete', 2],
    ['kill abc', 2],
    ['show nowhere', 1],
    ['attach PAST', 1],
    ['wait --until idle', 1],
    ['delete --orphans', 0],
  ])('%s exits %i', async ([line, status]) => {
    expect(await machine.agentps(...line.split(' ').map((word) => ids[word] ?? word))).toMatchObject({
      status,
      stdout: '',
    });
  });
});
