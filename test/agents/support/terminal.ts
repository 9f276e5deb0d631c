import { setTimeout as sleep } from 'node:timers/promises';

/** A tmux session with a shell in it, used as a person would use it. */
export class Terminal {
  constructor(desk, name) {
    Object.assign(this, { desk, name, pane: `${name}:0.0` });
  }

  screen() {
    return this.desk.tmux('capture-pane', '-p', '-J', '-t', this.pane);
  }

  async shows(text) {
    await this.desk.eventually(() => this.screen()).toMatch(text);
  }

  press(...keys) {
    return this.desk.tmux('send-keys', '-t', this.pane, ...keys);
  }

  async resize(columns, rows) {
    await this.desk.tmux('resize-window', '-t', this.name, '-x', `${columns}`, '-y', `${rows}`);
    await sleep(this.desk.agent.clearsAfter ?? 0);
  }

  /** Hangs up, as closing a window does. */
  async close() {
    this.desk.terminals.splice(this.desk.terminals.indexOf(this), 1);
    await this.desk.tmux('kill-session', '-t', this.name);
  }

  /** Enters a command at the shell. */
  async run(command) {
    await this.press('-l', `clear; ${command}\n`);
  }

  /** Starts the agent, by its own command or another, and waits until it takes prompts. */
  async launch(command = this.desk.agent.starts ?? this.desk.agent.command) {
    await this.run(command);
    const { ready, resumed, deafFor = 0 } = this.desk.agent;
    await this.shows(ready);
    await sleep(deafFor);
    if (resumed && command.startsWith('agentps resume')) await this.shows(resumed);
    return this;
  }

  /** Types a line into the agent. */
  async enter(line) {
    await this.press('-l', line);
    await this.shows(line);
    // Agents take an Enter that follows other keys at once for part of a paste.
    await sleep(700);
    await this.press('Enter');
  }

  /** Sends a prompt, and waits until the model has it. Returns the whole request. */
  async send(prompt) {
    await this.enter(prompt);
    return this.#repeatingUntil('Enter', this.desk.model.receives(prompt));
  }

  /** Answers a request for permission. A store can say that the agent asks before its screen does. */
  async answer(key, question = this.desk.agent.asking) {
    await this.shows(question);
    await this.press(key);
    await this.#repeatingUntil(key, this.desk.eventually(() => this.screen()).not.toMatch(question));
  }

  /** Agents lose a key while they load, and ignore one that comes just as a question appears. */
  async #repeatingUntil(key, effect) {
    const retry = setInterval(() => void this.press(key), 8000);
    try {
      return await effect;
    } finally {
      clearInterval(retry);
    }
  }

  /** Sends a prompt, and waits for the answer. Returns what the model was sent. */
  async ask(prompt) {
    const request = await this.send(prompt);
    await this.shows(`Answer to ${prompt.split(' ')[0]}.`);
    return request;
  }

  /** The rows that agentps places in this terminal. */
  async rows() {
    return (await this.desk.rows('--live')).filter(({ pane }) => pane === this.pane);
  }

  /** Waits until this terminal has one row, with these fields, and returns it. */
  async listed(fields) {
    let rows = [];
    const observe = async () => {
      rows = await this.rows();
      return rows;
    };
    await this.desk.eventually(observe).toMatchObject([fields]);
    return rows[0];
  }
}
