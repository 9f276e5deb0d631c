import { hostname } from 'node:os';
import { expect } from 'vitest';
import { eventually } from '../../support/machine.ts';
import { claudeSession, HOUR } from '../../support/stores.ts';
import { configure, test } from './network.ts';

const hoursAgo = (hours) => Date.now() - hours * HOUR;

test('the answers of several hosts come as one', async ({ machine, hosts }) => {
  const [alpha, beta] = await hosts('alpha', 'beta');
  configure(machine, { alpha: {}, work: { ssh: 'beta' } });
  const oldest = claudeSession(alpha, { prompt: 'Feed the walrus', at: hoursAgo(9) });
  const old = claudeSession(alpha, { prompt: 'Wash the walrus', at: hoursAgo(3) });
  const own = claudeSession(machine, { prompt: 'Here', at: hoursAgo(2) });
  const recent = claudeSession(beta, { prompt: 'Count', reply: 'One walrus.', at: hoursAgo(1) });

  const rows = await machine.json('list', '--host', 'all,alpha', '--limit', '3');
  expect(rows.map(({ host, session }) => [host, session])).toEqual([
    ['work', recent.id],
    ['local', own.id],
    ['alpha', old.id],
  ]);
  const [direct] = await machine.json('list');
  expect(rows[1]).toEqual({ ...direct, host: 'local' });
  expect(await machine.json('list', '--host', hostname())).toEqual([direct]);

  const table = await machine.agentps('list', oldest.id, recent.id, '--host', 'alpha,work');
  expect(table).toMatchObject({ status: 0, stderr: '' });
  expect(table.stdout).toMatch(/^HOST +AGENT.*\nwork +claude .* dev .*Count\nalpha +claude .*Feed the walrus\n$/);
  const missing = await machine.agentps('status', oldest.id, 'ffff0', '--host', 'alpha,local');
  expect(missing).toMatchObject({ status: 1, stdout: 'none running\n' });
  expect(missing.stderr).toMatch(/^agentps: no session matches "ffff0".*\n$/);

  const found = await machine.agentps('search', 'walrus', '--host', 'alpha,work', '--limit', '2');
  expect(found.stdout).toMatch(new RegExp(`^work .*Count.*\n +One walrus.\n\nalpha +${old.id.slice(0, 8)} .*\n.*\n$`));

  const { rows: spent, total } = await machine.json('usage', '--by', 'agent', '--host', 'work,alpha');
  expect(spent.map(({ host, agent, requests }) => [host, agent, requests])).toEqual([
    ['alpha', 'claude', 2],
    ['work', 'claude', 1],
  ]);
  expect(total).toMatchObject({ requests: 3, tokens: { input: 30, output: 60, cache_read: 900, cache_write: 120 } });
  expect(total.cost_usd).toBeCloseTo(3 * spent[1].cost_usd, 6);
  beta.write('.config/agentps/config.toml', 'colour = 1');
  expect(await machine.agentps('list', '-q', oldest.id, '--host', 'alpha,work')).toMatchObject({
    status: 0,
    stdout: `${oldest.id}\n`,
    stderr: expect.stringMatching(/^agentps: work: .*unknown key colour\n$/),
  });
  const report = await machine.agentps('usage', '--by', 'session', '--host', 'work');
  expect(report.stdout).toMatch(/^HOST +SESSION +INPUT.*\nwork +\w{8} Count +10 +20 +300 +40 .*\n +total +10 /);
});

test('hosts are asked side by side, and one that hangs is left behind', async ({ machine, hosts }) => {
  await hosts('alpha', 'beta', 'gamma');
  const meeting = machine.mkdir('meeting');
  const counts = `echo '{"live":1,"blocked":0,"working":1,"idle":0,"unknown":0}' #`;
  const meet = (name) => ({
    command: `touch ${meeting}/${name}; until [ $(ls ${meeting} | wc -l) = 3 ]; do sleep 0.1; done; ${counts}`,
  });
  const stuck = { ssh: 'alpha', command: 'sleep 1000 #', timeout: 1 };
  configure(machine, { stuck, alpha: meet('alpha'), beta: meet('beta'), gamma: meet('gamma') });
  expect(await machine.agentps('status', '--host', 'stuck,alpha,beta,gamma')).toMatchObject({
    status: 1,
    stdout: '3 working\n',
    stderr: 'agentps: stuck: no answer in 1 s: --host-timeout allows more\n',
  });
  await eventually(async () => (await machine.sh('ps -e -o comm= | grep -cx ssh')).stdout).toBe('0\n');
});

test('a host that fails is named, and the others print', async ({ machine, hosts }) => {
  await hosts('alpha');
  claudeSession(machine);
  const [row] = await machine.json('list');
  const saying = (name, answer, rest = '') => ({
    ssh: 'alpha',
    command: `cat ${machine.write(name, JSON.stringify(answer))}; ${rest} #`,
  });
  const hostile = 'a\x1b]0;b\x07\u202ec';
  const newer = { ...row, host: 'liar', title: hostile, user: hostile, agent: hostile, mood: 'calm', more: [[{}]] };
  const failing = {
    lacking: { ssh: 'alpha', command: 'nowhere/agentps' },
    chatty: { ssh: 'alpha', command: String.raw`printf '\033[2Jhello' #` },
    wrong: saying('wrong', [{ ...row, last_used: 1e300 }]),
    endless: { ssh: 'alpha', command: 'yes >&2 #' },
    partial: saying('partial', [newer], String.raw`printf 'agentps: codex: \033[2Jlocked\n' >&2; exit 1`),
  };
  configure(machine, failing);

  const { status, stdout, stderr } = await machine.agentps('--host', `closed,stranger,${Object.keys(failing)}`);
  expect(status).toBe(1);
  expect(stdout).toMatch(/^HOST .*\npartial +a\?\]0;b\?\?c .*\n$/);
  expect(stdout + stderr).not.toMatch(/[^\n -~]/);
  expect(stderr.trimEnd().split('\n')).toEqual(
    [
      /closed: ssh cannot reach it .*Connection refused/,
      /stranger: ssh cannot reach it .*Host key verification failed/,
      /lacking: it cannot run "nowhere\/agentps"/,
      /chatty: it answers nonsense: .*hello" is not JSON/,
      /wrong: it answers nonsense: .*"last_used"/,
      /endless: it answers nonsense: more than 1 MiB/,
      /partial: codex: \?\[2Jlocked$/,
    ].map((line) => expect.stringMatching(line)),
  );
  expect(await machine.json('list', '--host', 'partial')).toMatchObject([{ host: 'partial', mood: 'calm' }]);
  expect(await machine.agentps('status', '--host', 'closed')).toMatchObject({ status: 1, stdout: '' });
  expect(await machine.agentps('list', '--since', 'soon', '--host', 'alpha')).toMatchObject({ status: 2, stdout: '' });
});

test('every word arrives as it is, whatever the login shell', async ({ machine, hosts }) => {
  const all = await hosts('alpha', 'beta', 'gamma');
  const odd = `it's "a" $(touch x) \`b\` \\\\ \\' !c *;\nd`;
  const sessions = all.map((host) => claudeSession(host, { cwd: odd }));
  for (const host of all) claudeSession(host);
  const ids = await machine.ids(`~/${odd}`, '--cwd', `~/${odd}`, '--host', 'alpha,beta,gamma');
  expect(ids.sort()).toEqual(sessions.map(({ id }) => id).sort());
});

test('what would surprise is refused before ssh runs', async ({ machine }) => {
  machine.install('ssh', '#!/bin/sh\nexit 99');
  const refuses = async (args, reason) =>
    expect(await machine.agentps(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) });
  await refuses(['list', '--host=-V'], 'is not a host');
  await refuses(['kill', '.', '--host', 'a'], '"." means nothing on another machine');
  await refuses(['list', '--cwd', 'src', '--host', 'a,local'], '"src" means nothing');
  await refuses(['kill', '3f9c', '--host', 'a,b'], 'kill takes one host');
  await refuses(['kill', '3f9c', '--host', 'all'], 'kill takes one host');
  configure(machine, { a: { ssh: '-V' } });
  await refuses(['list', '--host', 'a'], 'host[1].ssh must be a destination');
});

test("a miss on one host is known whatever that host's wording, and from version 0.1.0 too", async ({
  machine,
  hosts,
}) => {
  await hosts('alpha', 'beta');
  const { id } = claudeSession(machine);
  const rewording = (name, script) =>
    machine.install(
      name,
      `#!/bin/sh\nagentps "$@" 2>"$HOME/said"; status=$?; sed '${script}' "$HOME/said" >&2; exit $status`,
    );
  configure(machine, {
    alpha: { command: rewording('newer', 's/no session matches/nothing here is called/') },
    beta: { command: rewording('older', 's/ .not_found .*//') },
  });
  expect(await machine.agentps('list', '-q', id, '--host', 'all')).toMatchObject({
    status: 0,
    stdout: `${id}\n`,
    stderr: '',
  });
});
