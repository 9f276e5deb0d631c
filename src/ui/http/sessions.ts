import { rename } from '../../actions/rename.ts';
import { SORT_ORDERS } from '../../config/config.ts';
import type { Workspace } from '../../config/workspace.ts';
import { chooseFrom } from '../../inventory/choose.ts';
import { sortRows } from '../../inventory/order.ts';
import { parseObject } from '../../kit/json.ts';
import { UsageError } from '../../model/errors.ts';
import { redact } from '../../model/redact.ts';
import { resumeThroughAgentps } from '../../queries/resume.ts';
import { type Inspection, inspect } from '../../queries/show.ts';
import { inspectionJson } from '../../view/inspection.ts';
import { rowJson } from '../../view/json.ts';
import { shellLine } from '../../view/shell.ts';
import { idOf, oneRow, queryOf, type Route, rowsOf } from './backend.ts';
import { answer, noteProblems } from './responses.ts';

export const listSessions: Route = async (context, { workspace, parse, inventory }) => {
  const { options, selection } = parse.selection(queryOf(context), ['sort', 'limit']);
  const [order, limit] = [options.choice('sort', SORT_ORDERS) ?? workspace.config.ui.sort, options.count('limit')];
  const current = await inventory.current();
  const rows = rowsOf(context, chooseFrom(current, selection, { copies: true }));
  context.header('Agentps-Total', String(rows.length));
  return answer(context, sortRows(rows, order).slice(0, limit).map(rowJson));
};

/** An instance's variables may hold a key. Redacted, the command would not work, so agentps stands in for it. */
function withoutSecrets(workspace: Workspace, inspection: Inspection): Inspection {
  const { row, resume } = inspection;
  const line = resume ? shellLine(resume) : '';
  return {
    ...inspection,
    resume: redact(line) === line ? resume : resumeThroughAgentps(workspace, row),
  };
}

export const showSession: Route = async (context, { workspace, parse, inventory: shared, index }) => {
  parse.options(queryOf(context), []);
  const selector = parse.selector(idOf(context));
  const inventory = await shared.current();
  const row = oneRow(context, inventory, selector);
  const inspection = await inspect(workspace, inventory, row, { askIndex: (question) => index.ask(question) });
  noteProblems(
    context,
    inventory.problems.filter(({ agent }) => !agent || agent === row.instance.name),
  );
  return answer(context, inspectionJson(withoutSecrets(workspace, inspection)));
};

export const nameSession: Route = async (context, { workspace, parse, inventory }) => {
  parse.options(queryOf(context), []);
  const selector = parse.selectorToChange(idOf(context));
  const { name } = parseObject(await context.req.text());
  if (typeof name !== 'string') throw new UsageError('send {"name": "…"}, with an empty name to reset it');
  await rename(workspace, oneRow(context, await inventory.current(), selector), name);
  inventory.expire();
  return answer(context, rowJson(oneRow(context, await inventory.current(), selector)));
};
