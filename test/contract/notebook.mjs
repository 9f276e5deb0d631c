// A handler for "notebook", a made-up agent that keeps each session in ~/.notebook/ID.jsonl:
//   {"role": "user", "text": "Fix the build", "time": "2026-01-31T09:00:00Z", "cwd": "/src/app"}

/** @type {(kit: import('agentps').Kit) => import('agentps').Handler} */
export const HANDLER = (kit) => ({
  name: 'notebook',
  command: 'notebook',
  locate: (env) => env('NOTEBOOK_HOME') ?? `${env('HOME')}/.notebook`,
  pointAt: (dir) => ({ NOTEBOOK_HOME: dir }),

  discover: (store) =>
    kit
      .listNames(store, store.dir)
      .filter((name) => name.endsWith('.jsonl'))
      .flatMap((name) => kit.fileSource(store, name.replace(/\.jsonl$/, ''), `${store.dir}/${name}`) ?? []),

  summarise: ({ path }) =>
    kit.withLines(path, (file) => ({
      cwd: kit.findRecord(file.head(), '"cwd"', ({ cwd }) => kit.asText(cwd)),
      title: kit.findRecord(file.tail(), '"user"', ({ role, text }) =>
        role === 'user' ? kit.asText(text) : undefined,
      ),
      lastUsed: kit.findRecord(file.tail(), '"time"', ({ time }) => kit.asTime(time)),
    })),

  *events({ path }, reading) {
    for (const line of kit.unreadLines(path, reading)) {
      const { role, text, time } = line.record() ?? {};
      yield* kit.message(role === 'user' ? 'prompt' : 'reply', kit.asTime(time), kit.asText(text));
    }
  },

  recognise(process) {
    const args = kit.argumentsOf(process, /(^|\/)notebook$/);
    return args && { role: 'agent', args };
  },

  resume: ({ id }) => ({ program: 'notebook', args: ['--session', id] }),
  owns: ({ source }) => ({ paths: [source.path] }),
});
