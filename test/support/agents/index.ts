// A made-up session for each handler. It has a prompt, a reply, a run of `make check` and a write of notes.md.
import { toolUse } from '../history.ts';
import { claudeSession, codexSession, geminiSession, opencodeSession } from '../stores.ts';

const [CHECK, NOTES] = [{ command: 'make check' }, { file_path: 'notes.md' }];
const part = (tool, input) => ({ type: 'tool', tool, state: { status: 'completed', input, output: 'ok' } });
const call = (name, args) => ({
  id: name,
  name,
  args,
  status: 'success',
  result: [{ functionResponse: { id: name, name, response: { output: 'ok' } } }],
});
const PATCH = '*** Begin Patch\n*** Add File: notes.md\n+Notes\n*** End Patch';

const ownFiles = import.meta.glob(['./*.ts', '!./index.ts'], { eager: true, import: 'session' });

export const FIXTURES = {
  claude: (machine, options) =>
    claudeSession(machine, {
      records: (make) => [make.tool('Bash', CHECK), ...toolUse(make, 'Write', NOTES)],
      ...options,
    }),
  codex: (machine, options) =>
    codexSession(machine, {
      records: (make) => [
        make.line('response_item', { type: 'function_call', name: 'exec_command', arguments: '{"cmd":"make check"}' }),
        make.line('response_item', { type: 'custom_tool_call', name: 'apply_patch', input: PATCH }),
      ],
      ...options,
    }),
  gemini: (machine, options) =>
    geminiSession(machine, {
      records: (make) => [make.reply('', { toolCalls: [call('run_shell_command', CHECK), call('write_file', NOTES)] })],
      ...options,
    }),
  opencode: (machine, options) =>
    opencodeSession(machine, { parts: [part('bash', CHECK), part('write', NOTES)], ...options }),
  ...Object.fromEntries(Object.entries(ownFiles).map(([path, session]) => [path.slice(2, -3), session])),
};
