import { describe, expect, test } from 'vitest';
import { amp } from '../../../handlers/amp.ts';
import { crush } from '../../../handlers/crush/index.ts';
import { gemini } from '../../../handlers/gemini/index.ts';
import { grok } from '../../../handlers/grok/index.ts';
import { BUILT_IN_HANDLERS } from '../../../handlers/index.ts';
import { jcode } from '../../../handlers/jcode.ts';
import { qwen } from '../../../handlers/qwen/index.ts';
import { argumentsOf, type Process } from '../../../src/kit/index.ts';

function running(line: string): Process {
  const argv = line.split(' ');
  return { argv, env: () => undefined, executable: () => argv[0], openFiles: () => [] } as unknown as Process;
}

describe('a packager’s name for a program', () => {
  const PROGRAM = /(^|\/)tool$/;

  test.each([
    '/nix/store/abc-tool-1.2/bin/.tool-wrapped',
    '..tool-wrapped-wrapped',
    '.tool-wrapped_',
    'tool-unwrapped',
    'tool-raw',
    'tool.real',
    'tool-linux-x86_64.bin',
    'tool-x86_64-unknown-linux-musl',
    'tool_0.12.1_Linux_arm64',
    'node /opt/.tool-wrapped',
    '/opt/.node-wrapped /opt/tool',
  ])('%s is the program', (name) => {
    expect(argumentsOf(running(`${name} go`), PROGRAM)).toEqual(['go']);
  });

  test.each(['tool-linux-sandbox', 'tool-rawhide', 'tool-2', '.tool', 'my-tool-raw', 'less tool-raw', '/tool-raw/cat'])(
    '%s is not',
    (name) => expect(argumentsOf(running(`${name} go`), PROGRAM)).toBeNull(),
  );
});

describe('an option’s value is no subcommand', () => {
  const roleOf = (line: string): string | undefined =>
    [amp, crush, gemini, grok, jcode, qwen].map((handler) => handler.recognise?.(running(line))).find(Boolean)?.role;

  test.each([
    'gemini --include-directories models',
    'gemini --include-directories=src models',
    'gemini -e one skills',
    'gemini --new-option hooks',
    'qwen --include-directories src review',
    'qwen --new-option sandbox',
    'crush --new-option value',
    'crush --debug run hello',
    'amp --new-option value',
    'amp threads --new-option value continue',
    'grok --new-option models',
    'jcode-linux-x86_64.bin --new-option value',
  ])('%s is an agent', (line) => expect(roleOf(line)).toBe('agent'));

  test.each([
    'gemini mcp list',
    'gemini --debug mcp list',
    'gemini --model=pro mcp',
    'qwen -m coder serve',
    'crush --debug server',
    'amp threads list',
    'jcode --provider auto serve',
    'jcode --new-option serve',
  ])('%s is a helper', (line) => expect(roleOf(line)).toBe('helper'));

  test('another maker’s `agent` is no Grok under any name', () => {
    expect(roleOf('/opt/agent-linux-amd64')).toBeUndefined();
  });
});

describe('a Python program', () => {
  const PROGRAM = /(^|\/)tool$/;

  test.each([
    'python3 /venv/bin/tool',
    '/venv/bin/python3.13t -u -X utf8 /venv/bin/tool',
    'python -m tool',
    'pypy3 -W ignore -m tool',
    '/opt/.python3-wrapped /opt/.tool-wrapped',
  ])('%s is the program', (line) => {
    expect(argumentsOf(running(`${line} go`), PROGRAM)).toEqual(['go']);
    expect(argumentsOf(running(`${line} go`), PROGRAM, 'node')).toBeNull();
  });

  test.each([
    'python -m pip install tool',
    'python -c tool',
    'python -c pass tool',
    'python other.py tool',
    'pythonic tool',
  ])('%s is not', (line) => expect(argumentsOf(running(line), PROGRAM)).toBeNull());

  test.each(BUILT_IN_HANDLERS)('that is called $command is not that agent', ({ command, recognise }) => {
    expect(recognise?.(running(`python3 /venv/bin/${command}`))).toBeNull();
  });
});
