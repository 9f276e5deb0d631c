// Saves V8's compiled form of the functions that the everyday commands run, by running them on a made-up home.
// Compiling the whole bundle would make a file four times as large, which takes longer to load than it saves.
const fs = require('node:fs');
const { once } = require('node:events');
const { tmpdir } = require('node:os');
const { dirname, join } = require('node:path');
const { Script } = require('node:vm');

const ID = '00000000-0000-4000-8000-000000000000';
const LIVE = ID.replace('0', '2');
const COMMANDS = ['list --json', 'list --json', 'list', 'status', `resume ${ID} --print`];

function makeHome() {
  const home = fs.mkdtempSync(join(tmpdir(), 'agentps-build-'));
  const records = {
    [`.claude/projects/home/${ID}.jsonl`]: { type: 'user', cwd: home, message: { content: 'Hello' } },
    // This process stands in for a running agent.
    [`.claude/sessions/${process.pid}.json`]: { pid: process.pid, sessionId: LIVE, status: 'waiting' },
    [`.claude/projects/home/${LIVE}.jsonl`]: {
      type: 'assistant',
      cwd: home,
      message: {
        role: 'assistant',
        model: 'm',
        content: [{ type: 'tool_use', name: 'Bash', input: { command: 'ls' } }],
      },
    },
    [`.codex/sessions/rollout-0-${ID.replace('0', '1')}.jsonl`]: {
      type: 'session_meta',
      payload: { cwd: `${home}/gone` },
    },
  };
  for (const [path, record] of Object.entries(records)) {
    fs.mkdirSync(dirname(join(home, path)), { recursive: true });
    fs.writeFileSync(join(home, path), `${JSON.stringify(record)}\n`);
  }
  return home;
}

async function main(dist) {
  const home = makeHome();
  // With no ps on its PATH, the portable platform sees no process either. Nobody needs its warnings of that.
  process.env = { HOME: home, PATH: home };
  process.stderr.write = () => true;
  process.title = 'claude';
  process.exit = () => {};
  // A build has no business with the machine's processes, so it is shown only its own.
  const readdirSync = (path, options) => (path.startsWith(home) ? fs.readdirSync(path, options) : [`${process.pid}`]);
  const replaced = { 'node:fs': { ...fs, readdirSync }, 'node:os': { ...require('node:os'), homedir: () => home } };
  const script = new Script(fs.readFileSync(join(dist, 'agentps.js'), 'latin1'), { filename: 'agentps.js' });
  for (const command of COMMANDS) {
    process.argv.splice(2, Infinity, ...command.split(' '));
    script.runInThisContext()((name) => replaced[name] ?? require(name), dist);
    await once(process, 'beforeExit');
    // Node ends after that event unless there is something left to do.
    setImmediate(() => {});
  }
  fs.writeFileSync(join(dist, 'agentps.v8'), script.createCachedData());
  fs.rmSync(home, { recursive: true });
  process.exitCode = 0;
}

void main(process.argv[2]);
