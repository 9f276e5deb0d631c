import { expect, test } from 'vitest';
import { useDesk } from './support/desk.ts';
import { PI } from './support/pi.ts';

const WINDOW = 1000;

// With so small a window, the tenths of a percent in pi's footer are tokens.
const desk = useDesk({
  ...PI,
  configure(machine) {
    PI.configure(machine);
    const change = (name, edit) => {
      const settings = JSON.parse(machine.read(`.pi/agent/${name}.json`));
      edit(settings);
      machine.write(`.pi/agent/${name}.json`, JSON.stringify(settings));
    };
    change('models', ({ providers }) => Object.assign(providers.mock.models[0], { contextWindow: WINDOW }));
    change('settings', (settings) => Object.assign(settings, { compaction: { enabled: false, keepRecentTokens: 1 } }));
  },
});

test("the context is the one in pi's footer, before and after a compaction", async () => {
  const terminal = await (await desk.terminal('context')).launch();
  const agreeOn = async (tokens) => {
    await terminal.shows(tokens === null ? '?/1.0k' : `${((100 * tokens) / WINDOW).toFixed(1)}%/1.0k`);
    await terminal.listed({ session: expect.any(String), context_tokens: tokens });
  };
  await terminal.ask('topic-first hello');
  await terminal.ask('topic-second hello');
  await agreeOn(110);

  // pi adds an estimate for what the model has not seen yet.
  await terminal.enter('!seq 20');
  await agreeOn(125);

  await terminal.enter('/compact');
  await agreeOn(null);
  await terminal.ask('topic-third hello');
  await agreeOn(110);
});
