import { execFile } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';

export const CACHE = resolve(process.env.AGENTPS_TEST_AGENTS || `${import.meta.dirname}/../../../.agents-cache`);

const AGENT_VARIABLE = /^(XDG|CLAUDE|CODEX|GEMINI|OPENCODE|KILO|PI|KIMI|QWEN|COPILOT|OMP|LETTA|CONTINUE)_/;

/** These run without their install scripts, which would fetch from elsewhere or compile. */
const WITHOUT_SCRIPTS = /^@(oh-my-pi|letta-ai)\//;

/** For an agent that needs a newer Node than agentps does: list it among the agent's packages. */
export const NODE_24 = 'conda-forge::nodejs=24';

/**
 * Installs a pinned package from npm, or from conda-forge with micromamba, under a prefix of its own, unless it is
 * there. Returns the folder of its commands.
 */
export async function install(spec) {
  const prefix = `${CACHE}/${spec.replace(/^@/, '').replace(/[/:=]+/g, '-')}`;
  const finished = `${prefix}/installed`;
  if (!existsSync(finished)) {
    mkdirSync(CACHE, { recursive: true });
    const { argv, options } = await (spec.startsWith('conda-forge::') ? fromCondaForge : fromNpm)(spec, prefix);
    // Test files run side by side, and a second install would take the package from under the first one's agent.
    const once = ['sh', '-c', '[ -e "$0" ] || { "$@" && touch "$0"; }', finished];
    await run('flock', [`${prefix}.lock`, ...once, ...argv], options);
  }
  return `${prefix}/bin`;
}

const run = promisify(execFile);

const fromCondaForge = (spec, prefix) => ({
  argv: ['micromamba', 'create', '-qy', '-p', prefix, '-c', 'conda-forge', spec],
});

async function fromNpm(spec, prefix) {
  // Install scripts may start the agent, which must not find the user's home.
  const env = { ...process.env, ...(await npmSettings()), HOME: `${prefix}/home` };
  for (const name of Object.keys(env)) if (AGENT_VARIABLE.test(name)) delete env[name];
  mkdirSync(env.HOME, { recursive: true });
  const argv = ['npm', 'install', '--global', '--prefix', prefix, '--no-audit', '--no-fund', spec];
  if (WITHOUT_SCRIPTS.test(spec)) argv.push('--ignore-scripts');
  return { argv, options: { env, cwd: prefix } };
}

/** What npm would otherwise look for under the home directory, or under the prefix. */
async function npmSettings() {
  const setting = async (name) => [`npm_config_${name}`, (await run('npm', ['config', 'get', name])).stdout.trim()];
  return Object.fromEntries(await Promise.all(['userconfig', 'globalconfig', 'cache'].map(setting)));
}
