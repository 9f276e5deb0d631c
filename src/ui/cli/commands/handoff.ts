// `handoff`: writes a document from which another agent can carry on.

import { planHandoff } from '../../../actions/open.ts';
import { successorsIn } from '../../../config/commands.ts';
import { LEAST_HANDOFF_BUDGET } from '../../../config/config.ts';
import type { Workspace } from '../../../config/workspace.ts';
import { UsageError } from '../../../model/errors.ts';
import { estimateTokens, handoffDocument } from '../../../queries/handoff.ts';
import { formatCount } from '../../../view/format.ts';
import { count, text } from '../../options.ts';
import { absolutePath, instanceNamed } from '../../selection.ts';
import { defineCommand, PRINT, START_IN, theSession, WINDOW } from '../command.ts';
import { printLaunch } from '../launch.ts';
import { print, printJson, warn } from '../output.ts';
import { isPrinted, start } from '../starting.ts';

export default defineCommand({
  words: '<id>',
  describe: 'Carry a session on in another agent',
  options: {
    to: {
      ...text('AGENT', 'Start this agent with the document'),
      offers: (workspace: Workspace) => successorsIn(workspace).map(({ name }) => name),
    },
    budget: count('At most this many characters'),
    ...START_IN,
    ...WINDOW,
    ...PRINT,
  },
  examples: [
    ['agentps handoff 3f9c --to codex', 'Go on in Codex'],
    ['agentps handoff 3f9c --budget 8000', 'Print a short document'],
  ],
  async run(call) {
    const { options, workspace } = call;
    const { budget = workspace.config.handoffBudget } = options;
    if (budget < LEAST_HANDOFF_BUDGET)
      throw new UsageError(`--budget must be ${LEAST_HANDOFF_BUDGET} characters or more`);
    const target =
      options.to &&
      instanceNamed(
        'to',
        options.to,
        workspace.instances.filter(({ enabled }) => enabled),
      );
    if (options.in && !target) throw new UsageError('--in says where the next agent starts: add --to AGENT');
    if (options.window && !target) throw new UsageError('--window is for the next agent: add --to AGENT');
    const startsNothing = isPrinted(options);

    const found = await theSession(call);
    const document = handoffDocument(found, budget);
    const tokens = estimateTokens(document);
    const about = {
      agent: found.session.agent,
      session: found.session.id,
      characters: document.length,
      estimated_tokens: tokens,
    };
    const invocation =
      target &&
      (await planHandoff(workspace, found, document, target, options.in && absolutePath(options.in, workspace)));
    warn(`${formatCount(document.length)} characters, about ${formatCount(tokens)} tokens`);

    if (invocation && !startsNothing) return start(call, [{ instance: target, invocation }]);
    if (invocation) printLaunch(invocation, options, about);
    else if (options.json) printJson({ ...about, document });
    else print([document.trimEnd()]);
    return 0;
  },
});
