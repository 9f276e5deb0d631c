import { describe, expect } from 'vitest';
import { events } from '../../../handlers/codex/events.ts';
import { act, skipped } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { startAgent } from '../../support/stand-ins.ts';
import { append, codexRecords, codexSession } from '../../support/stores.ts';

const { line, item, event } = codexRecords();
const midTurn = (machine) => codexSession(machine, { records: [event('task_started', { turn_id: 'turn-2' })] });

test('a packager’s name for the program is live', async ({ machine }) => {
  const session = midTurn(machine);
  const { pid } = await startAgent(machine, 'codex-raw', { writes: [session.path] });
  expect(await machine.json('list')).toMatchObject([{ session: session.id, pid, match: 'exact' }]);
});

test('the process in the pid file is the daemon, whatever it is called', async ({ machine }) => {
  const session = midTurn(machine);
  const { pid } = await startAgent(machine, 'service', { writes: [session.path] });
  machine.write('.codex/app-server-daemon/daemon.pid', JSON.stringify({ pid }));
  expect(await machine.json('list')).toMatchObject([{ session: session.id, pids: [], daemon_pid: pid }]);
  expect(await act(machine, 'delete', session.id)).toEqual(skipped(session, 'live'));
});

test('a turn from before the thread was resumed is not running', async ({ machine }) => {
  const session = codexSession(machine, { records: (make) => [make.event('task_started')] });
  await startAgent(machine, 'codex', { args: ['--no-daemon', 'resume', session.id], writes: [session.path] });
  expect(await machine.json('list')).toMatchObject([{ status: 'idle' }]);
  append(session.path, [codexRecords().event('task_started')]);
  expect(await machine.json('list')).toMatchObject([{ status: 'working' }]);
});

describe('the call that a script has reached', () => {
  const script = (call_id, input) => line('response_item', { type: 'custom_tool_call', call_id, name: 'exec', input });
  const output = (call_id, text = 'Script completed') =>
    line('response_item', { type: 'custom_tool_call_output', call_id, output: [{ type: 'input_text', text }] });
  const ran = (command) => item('CommandExecution', { command: ['/bin/bash', '-lc', command], exit_code: 0 });
  const run = (cmd) => `text(await tools.exec_command(${JSON.stringify({ cmd })}));`;
  const EARLIER = [script('call_1', run('ls')), ran('ls'), output('call_1')];
  const PATCH = `await tools.apply_patch(${JSON.stringify('*** Begin Patch\n*** Add File: lib/tax.ts\n+1\n')})`;
  const COMPUTED = 'await tools.exec_command({ cmd: "rm " + target })';

  test.for([
    ['one command', run('make (all)'), [], ['make (all)']],
    ['the same command again', run('ls'), [], ['ls']],
    ['bare keys', 'await tools.exec_command({ workdir: "a: b", cmd: "make", yield_time_ms: 5 })', [], ['make']],
    ['a patch', PATCH, [], ['lib/tax.ts']],
    ['the second of two', run('make') + run('make install'), [ran('make')], ['make', 'make install']],
    ['either of two', run('make') + run('make install'), [], [run('make') + run('make install')]],
    ['a computed command', COMPUTED, [], [COMPUTED]],
    ['a slow one', run('make'), [output('call_2', 'Script running with cell ID 1')], ['make']],
    ['one that has completed', run('make'), [ran('make')], ['make']],
    ['none after the script', run('make'), [output('call_2')], []],
    ['none after the turn', run('make'), [event('turn_aborted')], []],
  ])('%s', async ([, input, later, expected], { machine }) => {
    const { id } = codexSession(machine, { records: [...EARLIER, script('call_2', input), ...later] });
    const { last_tools } = await machine.json('show', id);
    expect(last_tools.map(({ text }) => text)).toEqual(['ls', ...expected]);
  });

  test('is given once to a reading that goes on, whose notes hold none of its text', ({ machine }) => {
    const { path } = codexSession(machine, { records: [script('call_1', run('make secret'))] });
    const reading = { offset: 0, until: Infinity, state: {}, outputs: true };
    const steps = () => Array.from(events({ path }, reading)).filter(({ call }) => call);
    expect(steps()).toMatchObject([{ type: 'tool', call: 'call_1', subject: 'make secret' }]);
    expect(JSON.stringify(reading.state)).not.toContain('secret');
    expect(steps()).toEqual([]);
    append(path, [ran('make secret'), output('call_1')]);
    expect(steps()).toMatchObject([{ type: 'result', call: 'call_1', failed: false }]);
  });
});
