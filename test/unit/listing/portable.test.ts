// What the tools print is written here in the form that macOS's manual pages give.
import { expect, test } from 'vitest';
import { parseLsof, parseMount, parsePs, splitCommandLine } from '../../../src/platform/portable/output.ts';

test('ps: names and arguments with spaces, no terminal, and a day of one digit', () => {
  const output = [
    '    1     0     1     0     0  13248 Ss   ??       launchd          Mon Mar  2 08:00:01 2026     /sbin/launchd',
    '  812   790   812   812   501 204800 S+   ttys003  2.1.358          Tue Mar 10 09:30:15 2026     /Users/Zoë Ng/.local/bin/claude --resume abc',
    '  900     1   900     0    -2   4096 UE   ??       Code Helper (Ren Tue Mar 10 09:31:00 2026     (Code Helper (Ren)',
    ' 4021  4000  4021    -1  1000   3000 S    ?        tmux: server     Tue Mar 10 09:32:00 2026 tmux new',
  ].join('\n');
  expect(parsePs(output)).toMatchObject([
    { pid: 1, tty: null, name: 'launchd', started: Date.UTC(2026, 2, 2, 8, 0, 1) },
    {
      pid: 812,
      parentPid: 790,
      foregroundGroup: 812,
      uid: 501,
      rssBytes: 200 * 2 ** 20,
      state: 'S+',
      tty: 'ttys003',
      commandLine: '/Users/Zoë Ng/.local/bin/claude --resume abc',
    },
    { uid: -2, state: 'UE', name: 'Code Helper (Ren' },
    { foregroundGroup: -1, tty: null, name: 'tmux: server', commandLine: 'tmux new' },
  ]);
});

test.for([
  [
    '/Users/Zoë Ng/bin/node /Users/Zoë Ng/My Tools/gemini -p hi',
    ['/Users/Zoë Ng/bin/node', '/Users/Zoë Ng/My Tools/gemini', '-p', 'hi'],
  ],
  ['node /usr/bin/gemini read src/a.ts', ['node', '/usr/bin/gemini', 'read', 'src/a.ts']],
])('the words of a path are joined again only where it exists: %s', ([line, argv]) => {
  expect(
    splitCommandLine(line, (path) => ['/Users/Zoë Ng/bin/node', '/Users/Zoë Ng/My Tools/gemini'].includes(path)),
  ).toEqual(argv);
});

test('lsof: escaped bytes, access modes, sockets, and what may not be read', () => {
  const output = String.raw`p812|fcwd|a |tDIR|n/Users/Zo\xc3\xab Ng/caf\xc3\xa9 shop|f0|au|tCHR|n/dev/ttys003|f9|ar|tREG|n/tmp/a\nb\\c|p4021|f6|au|tunix|n/private/tmp/tmux-501/default|f7|au|tunix|n/tmp/tmux-0/default type=STREAM (LISTEN)|fcwd|a |tunknown|n/proc/4021/cwd (readlink: Permission denied)`;
  expect(Object.fromEntries(parseLsof(output.replaceAll('|', '\n')))).toMatchObject({
    812: [
      { descriptor: 'cwd', name: '/Users/Zoë Ng/café shop' },
      { isWritten: true, name: '/dev/ttys003' },
      { isWritten: false, name: '/tmp/a\nb\\c' },
    ],
    4021: [{ type: 'unix', name: '/private/tmp/tmux-501/default' }, { name: '/tmp/tmux-0/default' }, { name: '' }],
  });
});

test('mount: points with spaces and brackets, on both systems', () => {
  const output = [
    '/dev/disk3s1s1 on / (apfs, sealed, local, read-only, journaled)',
    'map auto_home on /System/Volumes/Data/home (autofs, automounted, nobrowse)',
    '//zoe@nas/work on /Volumes/Zoë (old) (smbfs, nodev, nosuid, mounted by zoe)',
    'nas:/work on /mnt/my work type nfs4 (rw,relatime)',
  ].join('\n');
  expect(parseMount(output)).toEqual([
    { point: '/System/Volumes/Data/home', type: 'autofs' },
    { point: '/Volumes/Zoë (old)', type: 'smbfs' },
    { point: '/mnt/my work', type: 'nfs4' },
  ]);
});
