// A Claude for a real tmux pane. It draws its screen, takes keys and keeps its records, and does what a file of orders says.
const { appendFileSync, readFileSync, renameSync, writeFileSync } = require('node:fs');

const { SESSION, TRANSCRIPT, FOLDER, HOME } = process.env;
const [RULE, DASHES] = ['─', '╌'].map((char) => char.repeat(60));
const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];
/** Long enough ago that nothing waits for a question to form. */
const AGO = 5000;
const procStart = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ')[19];
const state = { status: 'idle', draft: '', asked: null, screen: null };
let [calls, obeyed, input] = [0, 0, ''];

function record(type, content, ago = 0) {
  const message = { role: type, content, model: type === 'assistant' ? 'claude-sonnet-4-5' : undefined };
  const timestamp = new Date(Date.now() - Math.min(ago, 1000 * process.uptime())).toISOString();
  appendFileSync(TRANSCRIPT, `${JSON.stringify({ type, timestamp, message })}\n`);
}

function picture({ screen, asked, draft, status }) {
  if (screen) return screen;
  const box = `${RULE}\n❯ ${draft.slice(0, 40).split('\n')[0]}\x1b7\n${RULE}\n  ? for shortcuts`;
  if (!asked) return status === 'busy' ? `✻ Thinking…\n${box}` : box;
  const options = " \x1b7❯ 1. Yes\n   2. Yes, and don't ask again\n   3. No\n\n esc to cancel";
  return `${RULE}\n Bash command\n${DASHES}\n${asked.replace(/^/gm, ' ')}\n${DASHES}\n Do you want to proceed?\n${options}`;
}

function become(change) {
  Object.assign(state, change);
  process.stdout.write(`\x1b[H\x1b[2J${picture(state).replaceAll('\n', '\r\n')}\x1b8`);
  const { pid } = process;
  const entry = { pid, procStart, sessionId: SESSION, cwd: process.cwd(), kind: 'interactive', status: state.status };
  writeFileSync(`${FOLDER}/entry`, JSON.stringify(entry));
  renameSync(`${FOLDER}/entry`, `${HOME}/.claude/sessions/${pid}.json`);
}

/** Leaves a question behind, however it was settled. */
function settle() {
  if (state.asked) record('user', [{ type: 'tool_result', tool_use_id: `call-${calls}`, content: '' }], AGO);
  return { asked: null, status: 'busy' };
}

function take(typed) {
  appendFileSync(`${FOLDER}/typed`, `${JSON.stringify(typed)}\n`);
  if (typed.text) become({ draft: typed.text });
  else if (state.asked) become(settle());
  else if (typed === '\x1b') {
    record('user', [{ type: 'text', text: '[Request interrupted by user]' }]);
    become({ status: 'idle' });
  } else if (typed === '\r') {
    record('user', state.draft);
    record('assistant', [{ type: 'text', text: `Heard ${state.draft.length} characters.` }]);
    become({ draft: '', status: 'idle' });
  }
}

function obey({ asks, says, ...change }) {
  const settled = settle();
  if (says) record('assistant', [{ type: 'text', text: says }]);
  if (!asks) return become({ ...settled, status: 'idle', screen: null, draft: '', ...change });
  record('assistant', [{ type: 'tool_use', id: `call-${++calls}`, name: 'Bash', input: { command: asks } }], AGO);
  become({ asked: asks, status: 'waiting', screen: null, ...change });
}

process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (chunk) => {
  input += chunk;
  if (input.startsWith(PASTE_START) && !input.endsWith(PASTE_END)) return;
  const pasted = input.startsWith(PASTE_START) && input.slice(PASTE_START.length, -PASTE_END.length);
  take(pasted ? { text: pasted.replaceAll('\r', '\n') } : input);
  input = '';
});
process.stdout.write('\x1b[?2004h');
setInterval(() => {
  const orders = readFileSync(`${FOLDER}/orders`, 'utf8').split('\n').slice(obeyed, -1);
  for (const order of orders) obey(JSON.parse(order));
  obeyed += orders.length;
  if (orders.length > 0) writeFileSync(`${FOLDER}/obeyed`, String(obeyed));
}, 40);
