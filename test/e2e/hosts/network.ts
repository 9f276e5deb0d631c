// Real sshd processes on a test's machine. Each host has its own port, account, home and login shell.
// They share the machine's processes, so every host sees an agent that runs on any of them.
import { existsSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test as base } from '../../support/machine.ts';

const SSHD = '/usr/sbin/sshd';
const SHELLS = { alpha: '/bin/sh', beta: '/usr/bin/fish', gamma: '/usr/bin/zsh' };
const NAMES = Object.keys(SHELLS);
const portOf = (name) => 2201 + NAMES.indexOf(name);

/** ssh and sshd find a home through the accounts, so the machine gets its own. They are all one user. */
function accounts(home) {
  const root = dirname(home);
  const line = (name, directory, shell) =>
    `${name}:x:${process.getuid() || 1000}:${process.getgid()}::${directory}:${shell}\n`;
  const hosts = NAMES.map((name) => line(name, `${root}/${name}`, SHELLS[name]));
  writeFileSync(`${root}/passwd`, line('dev', home, '/bin/sh') + hosts.join(''));
  // With a tty group, sshd would try to give each terminal to it.
  writeFileSync(`${root}/group`, `dev:x:${process.getgid()}:\n`);
  return ['passwd', 'group'].flatMap((file) => ['--ro-bind', `${root}/${file}`, `/etc/${file}`]);
}

async function prepareClient(machine) {
  const { root } = machine;
  await machine.sh(`for key in client server; do ssh-keygen -q -t ed25519 -N '' -f ${root}/$key; done`);
  machine.write(`${root}/known_hosts`, `known ${machine.read(`${root}/server.pub`)}`);
  machine.write(
    `${root}/ssh_config`,
    `${NAMES.map((name) => `Host ${name}\nPort ${portOf(name)}\nUser ${name}\nHostKeyAlias known`).join('\n')}
    Host stranger\nPort ${portOf('alpha')}\nUser alpha
    Host *\nHostName 127.0.0.1\nPort 2299\nIdentityFile ${root}/client\nKexAlgorithms curve25519-sha256
    UserKnownHostsFile ${root}/known_hosts\nGlobalKnownHostsFile /dev/null`,
  );
  machine.install('ssh', `#!/bin/sh\nexec /usr/bin/ssh -F ${root}/ssh_config "$@"`);
}

/** Resolves to something that the writers of stores take for a machine. */
async function startHost(machine, name, settings = '') {
  const { root, env } = machine;
  const home = machine.mkdir(`${root}/${name}`);
  const config = machine.write(
    `${root}/sshd_${name}`,
    `${settings}\nListenAddress 127.0.0.1:${portOf(name)}\nHostKey ${root}/server\nAuthorizedKeysFile ${root}/client.pub
    StrictModes no\nUsePAM no\nPidFile none\nSetEnv PATH=${env.PATH} LANG=${env.LANG} TZ=UTC
    Banner ${machine.write(`${root}/banner`, 'Authorised use only\n')}`,
  );
  await (await machine.start([SSHD, '-D', '-e', '-f', config])).prints('Server listening');
  return Object.create(machine, { home: { value: home } });
}

/** `hosts('alpha', 'beta')` starts those. A host's further sshd settings go as `['alpha', 'PermitTTY no']`. */
export const test = base.extend({
  machine: ({ newMachine }, use) => use(newMachine({ mounts: accounts })),
  hosts: async ({ machine, skip }, use) => {
    skip(![SSHD, ...Object.values(SHELLS)].every(existsSync), 'needs openssh-server, fish and zsh');
    await prepareClient(machine);
    await use((...hosts) => Promise.all(hosts.map((host) => startHost(machine, ...[host].flat()))));
  },
});

/** Writes a `[[host]]` for each key, with these fields. */
export function configure(machine, hosts) {
  const tables = Object.entries(hosts).map(([name, fields]) =>
    Object.entries({ name, ...fields }).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`),
  );
  machine.write('.config/agentps/config.toml', tables.map((lines) => `[[host]]\n${lines.join('')}`).join(''));
}

/** Leaves a Claude running on a host, with this session open. The job prints its PID, and ends when it does. */
export async function startClaudeOn(machine, name, { id, cwd }, launcher = '') {
  const script = machine.write(
    `${machine.root}/agents/claude`,
    `const fs = require('fs'), pid = process.pid, directory = process.env.HOME + '/.claude/sessions';
    const procStart = fs.readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ')[19];
    const entry = { pid, sessionId: '${id}', cwd: '${cwd}', procStart, kind: 'interactive', status: 'waiting' };
    fs.mkdirSync(directory, { recursive: true });
    fs.writeFileSync(directory + '/' + pid + '.json', JSON.stringify(entry));
    console.log(pid, 'ready');
    setInterval(() => {}, 1e6);`,
  );
  const job = await machine.start(['ssh', name, `cd ${cwd}; ${launcher} node ${script}`]);
  await (launcher ? job.ended : job.prints('ready'));
  return job;
}
