// The kit's store shapes, decoders and pairing rules, on made-up files and processes.
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { test as base, describe, expect } from 'vitest';
import { copilot } from '../../handlers/copilot/index.ts';
import * as kit from '../../src/kit/index.ts';

const START = Date.UTC(2026, 0, 31);
const everything = () => true;

const test = base.extend({
  store: async ({ task }, use) => {
    const dir = mkdtempSync(`${tmpdir()}/agentps-kit-`);
    const write = (name, ...records) => {
      mkdirSync(dirname(`${dir}/${name}`), { recursive: true });
      writeFileSync(`${dir}/${name}`, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
      return `${dir}/${name}`;
    };
    await use({ dir, write, env: () => undefined, unreadable: (path) => expect.fail(`${task.name}: ${path}`) });
    rmSync(dir, { recursive: true });
  },
});

const decoder = {
  timeOf: ({ at }) => kit.asTime(at),
  about: ({ cwd, name, model }) => ({ cwd, title: name, model }),
  decode({ asked, said, ran }, time) {
    if (ran) return [kit.toolCall('bash', { command: ran }, time)];
    return [...kit.message('prompt', time, asked), ...kit.message('reply', time, said)];
  },
};

function agentOf(pid, { args = [], cwd = '/app', title = null, started = START, files = [] } = {}) {
  const process = { pid, started, startTicks: pid * 10, argv: ['tool', ...args], parentPid: 0 };
  Object.assign(process, { cwd: () => cwd, openFiles: () => files, terminalUse: () => null });
  return { process, processes: [process], args, cwd, title };
}

function runningOf(agents, { helpers = [], others = [], sessions = [], thorough = true } = {}) {
  const process = (pid) => [...agents, ...helpers, ...others].find((agent) => agent.process.pid === pid)?.process;
  return { agents, helpers, process, thorough, pidNamespace: 'pid:[1]', writtenSince: async () => sessions };
}

describe('a store of files', () => {
  const files = kit.fileStore({
    sessions: 'projects/*/{id}.jsonl',
    archived: 'projects/*/old/{id}.jsonl',
    companions: (path) => [path.replace(/jsonl$/, 'meta.json')],
  });

  test('lists the newest copy of each session, and no side file or hidden folder', ({ store }) => {
    utimesSync(store.write('projects/a/one.jsonl'), 1, 1);
    const newest = store.write('projects/b/one.jsonl');
    for (const name of ['b/one.ledger.jsonl', '.index/two.jsonl', 'b/old/three.jsonl']) store.write(`projects/${name}`);
    expect(files.discover(store, everything)).toMatchObject([
      { id: 'one', path: newest },
      { id: 'three', known: { hidden: 'archived' } },
    ]);
    expect(files.discover(store, (id) => id === 'three')).toHaveLength(1);
  });

  test('changes a stamp with a companion, and when the folder is renamed', ({ store }) => {
    const stamp = () => files.discover(store, everything)[0].stamp;
    store.write('projects/a/one.jsonl');
    const stamps = [stamp(), stamp()];
    store.write('projects/a/one.meta.json', {});
    stamps.push(stamp());
    renameSync(`${store.dir}/projects/a`, `${store.dir}/projects/b`);
    expect(new Set([...stamps, stamp()]).size).toBe(3);
  });
});

describe('a decoder', () => {
  const summaryOf = (store, ...records) => kit.jsonl(decoder).summarise({ path: store.write('s.jsonl', ...records) });

  test('gives the summary: the first directory, the last prompt and the latest step', ({ store }) => {
    const turns = [
      { asked: 'First', cwd: '/app', at: START },
      { asked: 'Second', cwd: '/moved', at: START + 1 },
      { said: 'Done', model: 'm', at: START + 2 },
      { at: START + 3 },
    ];
    const expected = {
      cwd: '/app',
      lastCwd: '/moved',
      lastTurn: 'done',
      title: 'Second',
      model: 'm',
      lastUsed: START + 2,
    };
    expect(summaryOf(store, ...turns)).toEqual(expected);
    expect(summaryOf(store, ...turns, { name: 'Mine' }).title).toBe('Mine');
    expect(summaryOf(store, ...turns, { name: 'Mine' }, { name: '' }).title).toBe('Second');
  });

  test('tells an empty session from a damaged one', ({ store }) => {
    expect(summaryOf(store, { cwd: '/app' })).toEqual({ cwd: '/app', hidden: 'empty' });
    expect(() => summaryOf(store, 'no record')).toThrow(kit.NotUnderstood);
  });

  test.for([
    [{ asked: 'Go', at: START + 1 }, 'working'],
    [{ ran: 'make', at: START + 1 }, 'unknown'],
    [{ said: 'Done', at: START + 1 }, 'idle'],
    [{ asked: 'Left by a killed process', at: START - 1000 }, 'idle'],
  ])('after %o gives the status %s', ([record, status], { store }) => {
    expect(kit.lastState(store.write('s.jsonl', record), decoder, agentOf(2))).toEqual({ status });
  });

  test.for([
    [[{ asks: { id: 1 } }, { asks: { id: 2 } }, { answers: { id: 2 } }], 'blocked'],
    [[{ asks: { id: 1 } }, { answers: { id: 1 } }], 'working'],
    [[{ asks: {} }, { asks: {} }, { answers: {} }], 'blocked'],
    [[{ asks: {} }, { answers: {} }], 'working'],
  ])('is blocked only by an open question: %j', ([records, status], { store }) => {
    const path = store.write('s.jsonl', { status: 'working' }, ...records);
    expect(kit.lastState(path, { timeOf: () => START, progress: (record) => record }, agentOf(2)).status).toBe(status);
  });

  test('for a document gives its title, its time and its events', () => {
    const records = [{ asked: 'First', at: START + 5 }, { asked: 'Second', at: START }, { said: 'Done' }];
    const whole = kit.document({ ...decoder, read: () => ({ records, summary: { cwd: '/app' }, facts: {} }) });
    expect(whole.summarise()).toEqual({ cwd: '/app', title: 'Second', lastTurn: 'done', lastUsed: START + 5 });
    expect([...whole.events()].at(-1)).toEqual({ type: 'reply', text: 'Done', time: START });
  });
});

describe('a registry', () => {
  const exact = { session: 's', match: 'exact' };

  test.for([
    ['speaks for the process with its start', { pid: 2, startTicks: 20 }, [{ ...exact, pids: [2] }]],
    ['ignores a reused PID', { pid: 2, startTicks: 19 }, []],
    ['ignores a PID that is gone', { pid: 9, startTicks: 90 }, []],
    ['speaks for another name', { pid: 3, startTicks: 30, written: START }, [{ ...exact, status: 'unknown' }]],
    ['ignores an earlier boot', { pid: 3, startTicks: 30, written: START - 5000 }, []],
    ['holds for a container', { pid: 2, startTicks: 20, namespace: 'pid:[7]' }, [{ certain: false }]],
    ['goes by its time without a start', { pid: 2, written: START + 1 }, [{ ...exact, pids: [2] }]],
    ['ignores what is older than the process', { pid: 2, written: START - 5000 }, []],
    ['only holds for another name without a start', { pid: 3, written: START + 1 }, [{ certain: true }]],
  ])('%s', async ([, entry, expected], { store }) => {
    const claims = kit.claimsFrom({ session: [kit.byRegistry(() => [{ session: 's', ...entry }])] });
    expect(await claims(runningOf([agentOf(2)], { others: [agentOf(3)] }), store)).toMatchObject(expected);
  });
});

describe('pairing rules', () => {
  const ID = '11111111-2222-3333-4444-555555555555';

  test('are tried in order, and a shared host is never among the PIDs', async ({ store }) => {
    const claims = kit.claimsFrom({
      hosts: ({ args }) => (args[0] === 'serve' ? 'shared' : undefined),
      session: [
        kit.byOpenFile('open file', (path) => /(\w+)\.lock$/.exec(path)?.[1]),
        kit.byArgument({ resume: '--resume', fork: '--fork' }),
      ],
      status: [kit.fromTitle({ '*': 'working' })],
    });
    const agents = [
      agentOf(2, { args: ['--resume', ID], files: ['/later.lock'], title: '* Busy' }),
      agentOf(3, { args: ['--resume', ID] }),
      agentOf(4, { args: ['--resume', ID, '--fork'] }),
      agentOf(5, { args: ['--resume', 'a title'] }),
    ];
    const helpers = [agentOf(6, { args: ['serve'], files: ['/hosted.lock'] }), agentOf(7, { files: ['/other.lock'] })];
    expect(await claims(runningOf(agents, { helpers }), store)).toEqual([
      { session: 'later', pids: [2], match: 'exact', evidence: 'open file', status: 'working' },
      { session: 'hosted', pids: [], daemonPid: 6, match: 'exact', evidence: 'open file', status: 'unknown' },
      { session: ID, pids: [3], match: 'inferred', evidence: 'id in arguments', status: 'unknown' },
    ]);
  });

  const turn = { prompted: START + 1000, active: START + 1000, isMidTurn: true };
  test.for([
    ['byStart', kit.byStart(decoder, everything)],
    ['bySoleWriter', kit.bySoleWriter(() => turn)],
  ])('%s pairs only where nothing else fits', async ([, rule], { store }) => {
    const sessionOf = (id, cwd) => ({ id, cwd, source: { path: store.write(id, { asked: 'Go', at: START + 1000 }) } });
    const [own, rival, elsewhere] = [sessionOf('own', '/app'), sessionOf('rival', '/app'), sessionOf('far', '/far')];
    const claims = (agents, ...sessions) =>
      kit.claimsFrom({ session: [rule], status: [kit.fromLastStep(decoder)] })(runningOf(agents, { sessions }), store);
    expect(await claims([agentOf(2)], own, elsewhere)).toMatchObject([{ session: 'own', status: 'working' }]);
    expect(await claims([agentOf(2)], own, rival)).toEqual([]);
    expect(await claims([agentOf(2), agentOf(3)], own)).toEqual([]);
    expect(await claims([agentOf(2, { started: START + 5000 })], own)).toEqual([]);
  });
});

test("a mere listing looks for Copilot's in-use files only while a Copilot runs", async ({ store }) => {
  store.write('session-state/one/inuse.3.lock');
  const held = async (agents, thorough) =>
    (await copilot.claims(runningOf(agents, { others: [agentOf(3, { started: 0 })], thorough }), store)).length;
  expect([await held([], false), await held([], true), await held([agentOf(2)], false)]).toEqual([0, 1, 1]);
});

test('the manual names all that the kit marks as documented', () => {
  const read = (path) => readFileSync(`${import.meta.dirname}/../../${path}`, 'utf8');
  const group = /^\/\/ Documented.*?^\/\//ms.exec(read('src/kit/index.ts'))[0];
  const names = group.match(/(?<=\{)[^}]+/g).flatMap((list) => list.match(/\w+/g));
  const manual = read('docs/handlers.md');
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
  expect(names).toContain('claimsFrom');
});
