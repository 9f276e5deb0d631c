import { BILLED, chooseFrom, untimed } from '../../inventory/choose.ts';
import { UsageError } from '../../model/errors.ts';
import { search } from '../../queries/search.ts';
import { parseQuery } from '../../queries/terms.ts';
import { GROUPINGS, groupUsage, spendingOf, totalOf } from '../../queries/usage.ts';
import { hitJson } from '../../view/hits.ts';
import { usageJson } from '../../view/usage.ts';
import { queryOf, type Route, rowsOf } from './backend.ts';
import { answer } from './responses.ts';

export const searchSessions: Route = (context, { parse, index }) => {
  const { options, selection } = parse.selection(queryOf(context), ['q', 'limit']);
  const [query, limit] = [parseQuery(options.text('q') ?? ''), options.count('limit') ?? Infinity];
  if (query.required.length === 0) throw new UsageError('give a word to search for, as q=WORD');
  return index.ask((opened, inventory) => {
    const { hits, total } = search(opened, {
      query,
      limit,
      rows: rowsOf(context, chooseFrom(inventory, selection)),
    });
    context.header('Agentps-Total', String(total));
    return answer(
      context,
      hits.map((hit) => ({ ...hitJson(hit), snippet_parts: hit.snippets.map(({ parts }) => parts) })),
    );
  });
};

export const sumUsage: Route = (context, { workspace, parse, index }) => {
  const { options, selection } = parse.selection(queryOf(context), ['by']);
  const grouping = options.choice('by', GROUPINGS) ?? 'day';
  return index.ask((opened, inventory) => {
    const rows = new Set(rowsOf(context, chooseFrom(inventory, untimed(selection), BILLED)));
    const spending = spendingOf(opened, (row) => rows.has(row), selection.filters, workspace.config.prices);
    return answer(context, usageJson(groupUsage(spending, grouping), totalOf(spending), grouping));
  });
};
