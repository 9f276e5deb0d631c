// Which command lines are agents. In doubt, one is.
import { expect, test } from 'vitest';
import { claude } from '../../../handlers/claude/index.ts';
import { codex } from '../../../handlers/codex/index.ts';
import { cursor } from '../../../handlers/cursor/index.ts';
import { kilo } from '../../../handlers/kilo.ts';
import { opencode } from '../../../handlers/opencode/index.ts';

test.for([
  ['/nix/store/a/bin/.claude-wrapped', 'claude agent'],
  ['.claude-unwrapped', 'claude agent'],
  ['claude --new-option config', 'claude agent'],
  ['claude --add-dir lib config', 'claude agent'],
  ['claude --type=review', 'claude agent'],
  ['claude --type=renderer', 'claude helper'],
  ['claude --dangerously-skip-permissions mcp serve', 'claude helper'],
  ['codex-raw', 'codex agent'],
  ['codex-x86_64-unknown-linux-musl exec go', 'codex agent'],
  ['codex --new-option debug', 'codex agent'],
  ['codex -i a.png debug', 'codex agent'],
  ['codex -c a=1 --yolo app-server', 'codex helper'],
  ['codex --new-flag app-server --managed-daemon', 'codex helper'],
  ['codex-linux-sandbox', 'codex helper'],
  ['.opencode-wrapped', 'opencode agent'],
  ['opencode-linux-x64-baseline', 'opencode agent'],
  ['opencode --new-option web', 'opencode agent'],
  ['opencode-cli --print-logs serve', 'opencode helper'],
  ['opencode --new-flag serve --service', 'opencode helper'],
  ['.kilo-wrapped --new-option config', 'kilo agent'],
  ['.cursor-agent-wrapped /nix/store/a/share/cursor-agent/index.js --new-option status', 'cursor agent'],
  ['node /opt/cursor-agent/index.js --force status', 'cursor helper'],
  ['node /src/cursor-agent/index.js', ''],
])('%s: %s', ([line, expected]) => {
  const process = { argv: line.split(' '), env: () => undefined, openFiles: () => [] };
  const roles = [claude, codex, cursor, kilo, opencode].flatMap(({ name, recognise }) => {
    const role = recognise(process)?.role;
    return role ? `${name} ${role}` : [];
  });
  expect(roles.join()).toBe(expected);
});
