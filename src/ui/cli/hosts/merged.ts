// The commands that ask several hosts, and print their answers as one.

import { type Host, SORT_ORDERS } from '../../../config/config.ts';
import { sortRows } from '../../../inventory/order.ts';
import { activityTime } from '../../../inventory/select.ts';
import { sum } from '../../../model/collections.ts';
import { UsageError } from '../../../model/errors.ts';
import { plural, printable } from '../../../model/text.ts';
import { parseQuery, snippetOf } from '../../../queries/terms.ts';
import { GROUPINGS, inUsageOrder } from '../../../queries/usage.ts';
import { hitLines } from '../../../view/hits.ts';
import { COUNTED, type Counts, countsOf, parseFormat, statusLine } from '../../../view/status.ts';
import { withHostColumn } from '../../../view/table.ts';
import { quotaLines, totalJson, usageLines, usageNotes } from '../../../view/usage.ts';
import { type Reported, rowReader, rowsReader } from '../../remote/rows.ts';
import { count, listOf, type Reader, record, text } from '../../remote/shapes.ts';
import { addUp, quotasReader, usageReader } from '../../remote/usage.ts';
import { Arguments } from '../arguments.ts';
import { HITS_ON_A_TERMINAL } from '../commands/search.ts';
import { print, printJson, printNotes, tableOptionsFor, warn } from '../output.ts';
import { prepareTable } from '../table-options.ts';
import { gather } from './gather.ts';
import { type Request, wordsFor } from './request.ts';

/** Each host has a home of its own, so no path is written with a `~`. */
const NO_HOME = '/';

/** HOST joins the usual columns. Whoever names the columns one by one names that too. */
function tableArguments(args: Arguments): Arguments {
  const typed = args.text('columns')?.trim() ?? '+host';
  return new Arguments([], {
    columns: typed.startsWith('+') ? `${typed},host` : typed,
    'no-headers': args.flag('no-headers'),
  });
}

export async function list(request: Request): Promise<number> {
  const { args, workspace } = request;
  const [json, quiet] = [args.flag('json'), args.flag('quiet')];
  const [sort, limit] = [args.choice('sort', SORT_ORDERS) ?? workspace.config.ui.sort, args.count('limit')];
  if (json && quiet) throw new UsageError('--json and --quiet exclude each other: give one');
  if (args.flag('traces')) throw new UsageError('--traces is about one machine: run it there, without --host');
  const table = await prepareTable(tableArguments(args), workspace);
  // A terminal is told how many rows are left out, and --quiet counts only those with an id.
  const each = process.stdout.isTTY || quiet ? undefined : args.text('limit');
  const words = wordsFor(request, { sort, limit: each, quiet: undefined, columns: undefined, delay: undefined });

  return gather(request, { words, read: rowsReader }, (answers) => {
    const jsonOf = new Map(answers.flat().map(({ row, json }) => [row, json]));
    const rows = sortRows([...jsonOf.keys()], sort);
    if (json) printJson(rows.slice(0, limit).map((row) => jsonOf.get(row) ?? null));
    else if (quiet) print(rows.flatMap(({ id }) => (id === null ? [] : printable(id))).slice(0, limit));
    else if (rows.length > 0) table.print(rows, limit);
    else if (args.words.length === 0) warn('no session matches');
  });
}

export function status(request: Request): Promise<number> {
  const format = request.args.text('format');
  const lineOf = format === undefined ? statusLine : parseFormat(format);
  const read = record<Counts>({ live: count, blocked: count, working: count, idle: count, unknown: count });
  return gather(request, { words: wordsFor(request, { format: undefined }), read: () => read }, (answers) => {
    const counts = countsOf([]);
    for (const name of COUNTED) counts[name] = sum(answers, (answer) => answer[name]);
    if (request.args.flag('json')) printJson(counts);
    else print([lineOf(counts)]);
  });
}

function hitsReader(host: Host): Reader<(Reported & { snippets: string[]; host: Host })[]> {
  const [readRow, readSnippets] = [rowReader(host), record({ snippets: listOf(text) })];
  return listOf((value) => ({ ...readRow(value), host, snippets: readSnippets(value).snippets }));
}

export function search(request: Request): Promise<number> {
  const { args } = request;
  const { required } = parseQuery(args.words.join(' '));
  const isForEyes = !args.flag('json') && process.stdout.isTTY;
  const limit = args.count('limit') ?? (isForEyes ? HITS_ON_A_TERMINAL : Infinity);
  const words = wordsFor(request, isForEyes ? { limit: undefined } : {});

  return gather(request, { words, read: hitsReader }, (answers) => {
    // A score depends on what else its index holds. So each host's best come first, then each one's second best.
    const all = answers
      .flatMap((hits) => hits.map((hit, rank) => ({ ...hit, rank })))
      .sort((a, b) => a.rank - b.rank || activityTime(b.row) - activityTime(a.row));
    const hits = all.slice(0, limit);
    if (args.flag('json')) return printJson(hits.map(({ json, snippets }) => ({ ...json, snippets })));
    if (all.length === 0) return warn('nothing found');
    const options = tableOptionsFor(process.stdout);
    const width = Math.max(...request.hosts.map(({ name }) => name.length)) + 2;
    const lines = hits.flatMap(({ row, snippets, host }) => {
      const hit = { row, snippets: snippets.map((snippet) => snippetOf('', snippet, required)) };
      const [heading, ...rest] = hitLines(hit, NO_HOME, { ...options, width: options.width - width });
      return ['', host.name.padEnd(width) + heading, ...rest];
    });
    const more = options.theme.paint.dim(`${plural(all.length - hits.length, 'more session')}: add --limit all`);
    print([...lines.slice(1), ...(isForEyes && all.length > hits.length ? ['', more] : [])]);
  });
}

function printReport(rows: readonly { host: string }[], draw: Parameters<typeof withHostColumn>[2]): void {
  const hosts = rows.map(({ host }) => host);
  print(withHostColumn(hosts, tableOptionsFor(process.stdout), draw));
}

export function usage(request: Request): Promise<number> {
  const { args } = request;
  const [by, words] = [args.choice('by', GROUPINGS) ?? 'day', wordsFor(request)];
  if (args.flag('limits')) {
    return gather(request, { words, read: quotasReader }, (answers) => {
      const quotas = answers.flat();
      if (args.flag('json')) printJson(quotas.map(({ json }) => json));
      else if (quotas.length > 0) printReport(quotas, (options) => quotaLines(quotas, options));
      else warn('no agent has recorded its quota');
    });
  }
  return gather(request, { words, read: usageReader }, (answers) => {
    const rows = inUsageOrder(answers.flat(), by);
    const total = addUp(rows);
    if (args.flag('json')) printJson({ by, rows: rows.map(({ json }) => json), total: totalJson(total) });
    else if (rows.length > 0) printReport(rows, (options) => usageLines(rows, total, by, NO_HOME, options));
    else warn('no request was recorded');
    if (!args.flag('json') && rows.length > 0) printNotes(usageNotes(total));
  });
}
