import { existsSync } from 'node:fs';
import { eventually } from '../../support/machine.ts';

const PORT = 18100;
export const MODEL_URL = `http://127.0.0.1:${PORT}`;

/** The test's side of ../mock/server.mjs, which listens on the machine's private network. */
export class Model {
  constructor(machine) {
    this.machine = machine;
    this.dir = machine.mkdir('../model');
  }

  async start() {
    const server = await this.machine.start(['node', `${import.meta.dirname}/../mock/server.mjs`, `${PORT}`, this.dir]);
    await server.prints('listening');
  }

  #log(name) {
    const path = `${this.dir}/${name}.jsonl`;
    const lines = existsSync(path) ? this.machine.read(path).split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  }

  /** Every request so far, as `{ path, prompt, isErrand, body }`. */
  requests() {
    return this.#log('requests');
  }

  /** Waits for the request that ends with this prompt, and returns its whole body. */
  async receives(prompt) {
    const find = () => this.requests().find((request) => !request.isErrand && request.prompt.includes(prompt));
    await eventually(() => (find() ? prompt : 'no such request'), 60_000).toBe(prompt);
    return find().body;
  }

  /** Sets the reply to the prompts that say `play: NAME`, and returns those words. */
  script(name, reply) {
    this.machine.write(`${this.dir}/${name}.json`, JSON.stringify(reply));
    return `play: ${name}`;
  }

  /** Answers the prompts that say `hold: NAME`. */
  release(name) {
    this.machine.write(`${this.dir}/${name}`, '');
  }

  /** The names of the held prompts that the agent stopped waiting for. */
  dropped() {
    return this.#log('dropped');
  }
}
