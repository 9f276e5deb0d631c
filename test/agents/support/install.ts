import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';

export const CACHE = resolve(process.env.AGENTPS_TEST_AGENTS || `${import.meta.dirname}/../../../.agents-cache`);

/** For an agent that needs a newer Node than agentps does: list it among the agent's packages. */
export const NODE_24 = `node-linux-${process.arch}@24.23.0`;

/** Installs a pinned npm package under a prefix of its own, unless it is there. Returns the folder of its commands. */
export async function install(spec) {
  const prefix = `${CACHE}/${spec.replace(/^@/, '').replaceAll('/', '-')}`;
  const finished = `${prefix}/installed`;
  if (!existsSync(finished)) {
    // Install scripts may start the agent, which must not find the user's home.
    const env = { ...process.env, ...(await npmSettings()), HOME: `${prefix}/home` };
    for (const name of Object.keys(env)) if (/^(XDG|CLAUDE|CODEX|GEMINI|OPENCODE)_/.test(name)) delete env[name];
    mkdirSync(env.HOME, { recursive: true });
    await npm(['install', '--global', '--prefix', prefix, '--no-audit', '--no-fund', spec], { env, cwd: prefix });
    writeFileSync(finished, '');
  }
  return `${prefix}/bin`;
}

const npm = (args, options) => promisify(execFile)('npm', args, options);

/** What npm would otherwise look for under the home directory, or under the prefix. */
async function npmSettings() {
  const setting = async (name) => [`npm_config_${name}`, (await npm(['config', 'get', name])).stdout.trim()];
  return Object.fromEntries(await Promise.all(['userconfig', 'globalconfig', 'cache'].map(setting)));
}
