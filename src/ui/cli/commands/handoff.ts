import { planHandoff } from '../../../actions/open.ts';
import { LEAST_HANDOFF_BUDGET } from '../../../config/config.ts';
import { UsageError } from '../../../model/errors.ts';
import { estimateTokens, handoffDocument } from '../../../queries/handoff.ts';
import { formatCount } from '../../../view/format.ts';
import type { Run } from '../definitions/index.ts';
import { launchOrPrint } from '../launch.ts';
import { findOne } from '../one-session.ts';
import { print, printJson, warn } from '../output.ts';
import { absolutePath } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const budget = args.count('budget') ?? workspace.config.handoffBudget;
  if (budget < LEAST_HANDOFF_BUDGET)
    throw new UsageError(`--budget must be ${LEAST_HANDOFF_BUDGET} characters or more`);
  const targets = workspace.instances.filter(({ enabled }) => enabled);
  const targetName = args.choice(
    'to',
    targets.map(({ name }) => name),
  );
  const target = targets.find(({ name }) => name === targetName);
  const directory = args.text('in');
  if (directory && !target) throw new UsageError('--in says where the next agent starts: add --to AGENT');

  const { row } = await findOne(args.words, workspace);
  const document = handoffDocument(row, budget);
  const tokens = estimateTokens(document);
  const about = { agent: row.instance.name, session: row.id, characters: document.length, estimated_tokens: tokens };
  const invocation =
    target && (await planHandoff(workspace, row, document, target, directory && absolutePath(directory, workspace)));
  warn(`${formatCount(document.length)} characters, about ${formatCount(tokens)} tokens`);
  if (invocation) return launchOrPrint(invocation, args, about);

  if (args.flag('json')) printJson({ ...about, document });
  else print([document.trimEnd()]);
  return 0;
};
