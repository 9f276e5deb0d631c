// A Claude in a tmux pane of the fake platform. It draws its screen from its state, takes keys, and keeps its records.
import { screenFrom } from '../../support/screens.ts';
import { append, claudeSession } from '../../support/stores.ts';

export const [RULE, DASHES] = ['─', '╌'].map((char) => char.repeat(40));

export const inputBox = (draft = '') => `${RULE}\n❯ ${draft}▯\n${RULE}\n  ? for shortcuts`;

export const bashDialog = (command) =>
  [
    ...[RULE, ' Bash command', DASHES, ...command.split('\n').map((line) => ` ${line}`), DASHES],
    ...[' Do you want to proceed?', ' ▯❯ 1. Yes', "   2. Yes, and don't ask again", '   3. No', '', ' esc to cancel'],
  ].join('\n');

/** Long enough ago that nothing waits for a question to form. */
const AGO = 5000;

export class Scripted {
  /** All that has reached its pane. */
  typed = [];
  draft = '';
  /** In the place of what it would draw. */
  screen = null;
  obstacle = null;
  /** Runs before each look at the pane, with the count of looks so far. */
  beforeLook = () => {};
  #looks = 0;
  #calls = 0;
  #pending = [];
  #status = 'idle';

  constructor(machine, { prompt = 'Fix the cart', argv = ['claude'], ...fields } = {}) {
    const started = Date.now() - 60_000;
    this.machine = machine;
    this.session = claudeSession(machine, { prompt, at: started - 60_000 });
    machine.tmux ??= machine.addProcess({ argv: ['tmux'], name: 'tmux: server', panes: [], started });
    const number = machine.tmux.panes.length;
    const place = { terminal: 100 + number, started, cwd: this.session.cwd, env: machine.env };
    this.shell = machine.addProcess({ argv: ['sh'], parentPid: machine.tmux.pid, ...place, foreground: false });
    this.process = machine.addProcess({ argv, parentPid: this.shell.pid, ...place, ...fields });
    this.pane = {
      ...{ target: `work:${number}.0`, id: `%${number}`, title: '', pid: this.shell.pid },
      view: () => this.#view(),
      type: (typing) => this.#take(typing),
    };
    machine.tmux.panes.push(this.pane);
    this.id = this.session.id;
    this.becomes('idle');
  }

  becomes(status, entry = {}) {
    this.#status = status;
    const { pid, started } = this.process;
    const procStart = String(Math.round((started - this.machine.system.boot) / 10));
    const statusUpdatedAt = Date.now() - AGO + this.#calls;
    const fields = { pid, procStart, sessionId: this.id, status, statusUpdatedAt, ...entry };
    this.machine.write(`.claude/sessions/${pid}.json`, JSON.stringify(fields));
  }

  records(type, content, { ago = 0, message, ...fields } = {}) {
    const timestamp = new Date(Date.now() - ago).toISOString();
    const model = type === 'assistant' ? 'claude-sonnet-4-5' : undefined;
    append(this.session.path, [{ type, timestamp, message: { role: type, model, content, ...message }, ...fields }]);
  }

  /** Records a call, and returns its id. */
  calls(name, input) {
    const id = `call-${++this.#calls}`;
    this.records('assistant', [{ type: 'tool_use', id, name, input }], { ago: AGO });
    return id;
  }

  asks(...commands) {
    this.#pending = commands.map((command) => ({ command, id: this.calls('Bash', { command }) }));
    this.becomes('waiting', { waitingFor: 'permission prompt' });
    return this;
  }

  replies(text, fields) {
    this.records('assistant', [{ type: 'text', text }], fields);
    this.becomes('idle');
  }

  /** What it does with a prompt. */
  onPrompt = () => this.replies('It is done.');

  /** Answers the first question, as a key in its pane does. */
  settles() {
    const { id } = this.#pending.shift();
    this.records('user', [{ type: 'tool_result', tool_use_id: id, content: '' }], { ago: AGO });
    this.#calls++;
    this.becomes(this.#pending.length > 0 ? 'waiting' : 'busy');
  }

  exits() {
    this.machine.platform.signal(this.process.pid, 'SIGKILL');
    this.shell.foreground = true;
  }

  #view() {
    this.beforeLook(++this.#looks);
    const [asked] = this.#pending;
    const box = `${this.#status === 'busy' ? '✻ Thinking…\n' : ''}${inputBox(this.draft.replaceAll('\n', '\n  '))}`;
    return { screen: screenFrom(this.screen ?? (asked ? bashDialog(asked.command) : box)), obstacle: this.obstacle };
  }

  #take({ key, text }) {
    this.typed.push(key ?? { text });
    if (this.isDeaf) return;
    if (text) this.draft += text;
    else if (this.#pending.length > 0) this.settles();
    else if (key === 'C-c') this.draft = '';
    else if (key === 'Escape') this.onEscape();
    else if (key === 'Enter') {
      this.records('user', this.draft);
      this.draft = '';
      this.onPrompt();
    }
  }

  onEscape = () => {
    this.records('user', [{ type: 'text', text: '[Request interrupted by user]' }]);
    this.becomes('idle');
  };

  async row() {
    return (await this.machine.json('list', this.id))[0];
  }

  /** Runs `answer` or `send` on it. Gives the exit status and the entry, with the list that this is in. */
  async run(command, ...args) {
    const { status, stdout, stderr } = await this.machine.agentps(command, '--json', this.id, ...args);
    const outcome = stdout ? JSON.parse(stdout) : {};
    const list = ['failed', 'skipped', 'done', 'planned'].find((name) => outcome[name]?.length);
    return { ...outcome[list]?.[0], exit: status, list, stderr };
  }
}
