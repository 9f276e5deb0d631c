import { eventually } from '../../support/machine.ts';
import { startTmux } from '../../support/stand-ins.ts';
import { append, claudeSession } from '../../support/stores.ts';

/** Gives a function that starts claude.cjs in a tmux pane, on a session that is made from its options. */
export async function startFleet(machine) {
  const tmux = await startTmux(machine);
  const program = machine.write('../agents/claude', machine.read(`${import.meta.dirname}/claude.cjs`));
  machine.mkdir('.claude/sessions');
  return async (options = {}) => {
    const session = claudeSession(machine, options);
    const folder = machine.mkdir(`../agents/${session.id}`);
    for (const name of ['orders', 'obeyed', 'typed']) machine.write(`${folder}/${name}`, '');
    const variables = `SESSION=${session.id} TRANSCRIPT='${session.path}' FOLDER=${folder}`;
    const { pane, pid } = await tmux.open(`exec env ${variables} node ${program}`, session.cwd);
    let orders = 0;
    const agent = {
      ...{ ...session, pane, pid, tmux },
      /** All that has reached its pane: keys, and `{ text }` for a paste. */
      typed: () => machine.read(`${folder}/typed`).split('\n').slice(0, -1).map(JSON.parse),
      /** Takes any of `{ asks, says, status, draft, screen }`. With none of them, it comes to rest. */
      async does(order = {}) {
        append(`${folder}/orders`, [order]);
        orders++;
        await eventually(() => Number(machine.read(`${folder}/obeyed`))).toBe(orders);
        return agent;
      },
    };
    return agent.does();
  };
}
