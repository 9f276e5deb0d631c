import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { onTerminal, toolUse } from '../../support/history.ts';
import { test } from '../../support/machine.ts';
import { claudeSession } from '../../support/stores.ts';

test('blame knows a quiet commit, also once it is rebased, and runs nothing of the repository', async ({ machine }) => {
  const git = async (script) =>
    (
      await machine.sh(`git() { command git -c user.name=dev -c user.email=dev@example.org "$@"; }; ${script}`, {
        cwd: machine.mkdir('src/app'),
      })
    ).stdout;
  const at = Date.UTC(2026, 2, 2, 10);
  const command = `git commit -q --allow-empty --date=@${at / 1000} -m "Add tax"`;
  await git(`git init -q; git commit -q --allow-empty --date=@1700000000 -m "Add tax"; ${command}`);
  const { id } = claudeSession(machine, {
    at,
    prompt: 'Commit it',
    records: (make) => toolUse(make, 'Bash', { command }, ''),
  });
  const trap = machine.install('trap', '#!/bin/sh\ntouch ~/sprung');
  await git(
    `for key in core.pager core.fsmonitor gpg.program core.sshCommand; do git config $key ${trap}; done; git config log.showSignature true`,
  );

  const here = { cwd: 'src/app' };
  expect(await machine.json('blame', 'HEAD', here)).toMatchObject([
    { session: id, prompt: 'Commit it', time: at / 1000 },
  ]);
  expect(await machine.agentps('blame', 'HEAD~1', here)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no session made'),
  });
  expect(existsSync(machine.path('sprung'))).toBe(false);
});

test("statusline gives the user's own command the same input, whatever that is", async ({ machine }) => {
  for (const input of ['{"session_id": "é"}\n', 'not JSON']) {
    expect(await machine.agentps('statusline', '--', 'cat; exit 3', { input })).toMatchObject({
      status: 3,
      stdout: input,
    });
    expect(await machine.agentps('statusline', '--', 'wc', '-c', { input })).toMatchObject({
      stdout: `${Buffer.byteLength(input)}\n`,
    });
  }
});

test('a search on a terminal forgives by itself', async ({ machine }) => {
  claudeSession(machine, { prompt: 'Explain the proration' });
  expect(await onTerminal(machine, 'agentps search proratoin')).toMatch(
    /tried "proration" for "proratoin".*Explain the/s,
  );
});
