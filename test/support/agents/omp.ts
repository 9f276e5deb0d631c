import { common, uuid7, writeDated } from '../stores.ts';
import { piRecords } from './pi.ts';

const iso = (time) => new Date(time).toISOString();

/** The first line, which is as long whatever the title. */
export const titleLine = (title) => ({ type: 'title', v: 1, title, pad: ' '.repeat(100 - title.length) });

/** `records` is a function of pi's builders. `header` adds to the header. */
export function session(machine, options = {}) {
  const { cwd, at, prompt, reply, records, began = at - 5000, id = uuid7(began), ...rest } = common(machine, options);
  const { store = '.omp/agent', title = '', header } = rest;
  const make = piRecords({ at });
  const lines = [
    titleLine(title),
    { type: 'session', version: 3, id, timestamp: iso(began), cwd, ...header },
    make.entry('model_change', { timestamp: iso(began), model: 'openai/gpt-5' }),
    make.user(prompt),
    ...make.tool('bash', { command: 'make check' }),
    ...make.tool('edit', { input: '[notes.md#1A2B]\nPUT >$:\n+Notes' }),
    make.reply(reply, { id: 'first' }),
    ...(typeof records === 'function' ? records(make) : records),
  ];
  const folder = `${store}/sessions/${cwd.slice(machine.home.length).replaceAll('/', '-')}`;
  return { id, cwd, path: writeDated(machine, `${folder}/${iso(began).replace(/[:.]/g, '-')}_${id}.jsonl`, lines, at) };
}
