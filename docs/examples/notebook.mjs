// A handler for "notebook", a made-up agent that keeps each session in ~/.notebook/ID.jsonl:
//   {"role": "user", "text": "Fix the build", "time": "2026-01-31T09:00:00Z", "cwd": "/src/app", "model": "gpt-5"}

/** @type {(kit: import('agentps').Kit) => import('agentps').Handler} */
export const HANDLER = (kit) => {
  /** @type {import('agentps').Decoder} */
  const decoder = {
    timeOf: ({ time }) => kit.asTime(time),
    decode: ({ role, text }, time) => kit.message(role === 'user' ? 'prompt' : 'reply', time, kit.asText(text)),
    about: ({ cwd, model }) => ({ cwd: kit.asText(cwd), model: kit.asText(model) }),
  };

  return {
    name: 'notebook',
    command: 'notebook',
    ...kit.storeDir('NOTEBOOK_HOME', '~/.notebook'),
    ...kit.fileStore({ sessions: '{id}.jsonl' }),
    ...kit.jsonl(decoder),
    recognise: kit.program({ path: /(^|\/)notebook$/, runtime: 'any', helperOptions: '--help --version' }),
    claims: kit.claimsFrom({
      session: [kit.byArgument(({ args }) => kit.optionValue(args, '--session'))],
      status: [kit.fromLastStep(decoder)],
    }),
    resume: ({ id }) => ({ program: 'notebook', args: ['--session', id] }),
  };
};
