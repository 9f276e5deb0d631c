// `list`: sessions, those that need you first.

import { UsageError } from '../../../model/errors.ts';
import { printable } from '../../../model/text.ts';
import { contextShare, LIST_ORDERS, type SessionView } from '../../../model/view.ts';
import { platform } from '../../../platform/index.ts';
import { listSessions } from '../../../queries/list.ts';
import { sessionJson } from '../../../view/json.ts';
import { themeFor } from '../../../view/theme.ts';
import { choice, count, flag, names, oneOf, text } from '../../options.ts';
import { FILTERS, onBranch, parseSelection } from '../../selection.ts';
import { type Call, defineCommand, EXIT_CODE, HOSTS } from '../command.ts';
import { printJsonRows } from '../json-rows.ts';
import { finish, print, warn, windowOf } from '../output.ts';

const OPTIONS = {
  columns: {
    ...names('NAMES', 'Show these columns, or add some: +cost,repo,model,mem,cpu'),
    offers: async (): Promise<string[]> => (await import('../../../view/columns.ts')).COLUMN_NAMES,
  },
  sort: choice('ORDER', 'By date, path or cost', LIST_ORDERS),
  cost: flag('Add what each session has cost'),
  format: text('TEXT', 'Print this for each row, with keys of --json filled in: {short_id} {title}'),
  ...EXIT_CODE,
  limit: count('At most this many rows, or "all"', 'n'),
  'no-headers': flag('Leave out the header and the separator'),
  quiet: flag('Print full ids alone', 'q'),
  all: flag('Add processes that only mention an agent'),
  traces: flag('Add where each store is, and its newest files'),
  ...HOSTS,
  ...FILTERS,
};

function wantsCost({ cost, sort, columns = [], format = '' }: Call<typeof OPTIONS>['options']): boolean {
  return cost || sort === 'cost' || columns.some((name) => /^\+?cost$/i.test(name)) || format.includes('{cost_usd}');
}

async function list(call: Call<typeof OPTIONS>): Promise<number> {
  const { options, remote } = call;
  const { json, quiet, format, traces, limit, sort: order = call.workspace.config.ui.sort } = options;
  const forms = Object.entries({ json, quiet, format }).flatMap(([name, given]) => (given ? `--${name}` : []));
  if (forms.length > 1) throw new UsageError(`${forms.join(' and ')} exclude each other: give one`);
  if (remote && traces) throw new UsageError('--traces is about one machine: run it there, without --host');
  // A script that reads JSON should not wait for the code that draws.
  const printTable = forms.length > 0 ? null : await prepareTable(call);
  const lineOf = format && (await import('../../../view/row-format.ts')).parseRowFormat(format);
  const withCost = wantsCost(options);

  // A terminal is told how many rows are left out, and --quiet counts only those with an id.
  const answer = remote
    ? await remote.list(order, process.stdout.isTTY || quiet ? undefined : limit, withCost)
    : await listSessions(call.reader, {
        selection: parseSelection(call),
        order,
        loose: options.all,
        withStores: traces,
        withCost,
      });
  const { sessions, stores } = answer.value;
  if (json) printJsonRows(sessions.slice(0, limit), sessionJson);
  else if (quiet) print(sessions.flatMap(({ id }) => (id === null ? [] : printable(id))).slice(0, limit));
  else if (lineOf) print(sessions.slice(0, limit).map(lineOf));
  else if (sessions.length > 0) printTable?.(sessions);

  if (stores && (traces || printTable)) {
    const { nextSteps, storeLines } = await import('../../../view/listing.ts');
    if (traces && printTable) print(['', ...storeLines(stores, Date.now())]);
    else print(storeLines(stores, Date.now()), process.stderr);
    const installed = (await import('../../../queries/start.ts')).startableIn(call.workspace).map(({ name }) => name);
    // This comes last, since the stores alone can fill a window.
    if (!traces)
      print(
        ['', 'agentps: no sessions found. It looked in the folders above.', ...nextSteps(installed)],
        process.stderr,
      );
  } else if (printTable && sessions.length + answer.unmatched.length === 0 && !answer.isUnanswered)
    warn(`no session matches${onBranch(options)}`);
  return Math.max(finish(answer, json), Number(options['exit-code'] && sessions.length === 0));
}

/** In a narrower window, neither a question nor a title could be read. */
const ROOM_FOR_ASKS = 60;

async function prepareTable({
  words,
  options,
  workspace,
  remote,
}: Call<typeof OPTIONS>): Promise<(sessions: readonly SessionView[]) => void> {
  const [{ COLUMN_NAMES, columnsNamed }, { listingLines }] = await Promise.all([
    import('../../../view/columns.ts'),
    import('../../../view/listing.ts'),
  ]);
  const areAdded = options.columns?.[0]?.startsWith('+') ?? true;
  const typed = (options.columns ?? []).map((name) =>
    oneOf('columns', name.toLowerCase().replace(/^\+|%$/g, ''), COLUMN_NAMES),
  );
  const window = windowOf(process.stdout);
  const hasRoom = (window?.columns ?? Infinity) >= ROOM_FOR_ASKS;
  // These join the usual columns when they are called for. Whoever names each column names those too.
  const columnsFor = (sessions: readonly SessionView[]): ReturnType<typeof columnsNamed> => {
    const running = sessions.filter(({ live }) => live);
    const called = {
      host: remote,
      cost: wantsCost(options),
      asks: hasRoom && running.some(({ live }) => live?.question),
      branch: running.some(({ branch }) => branch),
      ctx: running.some((session) => contextShare(session) !== null),
    };
    return columnsNamed(
      typed,
      areAdded,
      Object.entries(called).flatMap(([name, is]) => (is ? name : [])),
    );
  };
  const overview = typed.includes('cpu') ? await platform.overview() : null;
  const context = {
    now: Date.now(),
    dateFormat: workspace.config.ui.date,
    home: window && workspace.places.home,
    cpuOf: (pid: number): number => overview?.get(pid)?.cpu ?? 0,
  };
  const { limit, 'no-headers': isBare } = options;
  const isAsked = (name: string): boolean => Boolean(options[name as keyof typeof options]);
  const isGlance =
    words.length === 0 && ![...Object.keys(FILTERS), 'sort'].some(isAsked) && workspace.config.ui.sort === 'date';
  return (sessions) =>
    print(
      listingLines(sessions, {
        columns: columnsFor(sessions),
        window,
        context,
        limit,
        isGlance,
        headers: !isBare,
        theme: themeFor(window !== null),
      }),
    );
}

export default defineCommand({
  words: '[selector..]',
  describe: 'List sessions, those that need you first',
  options: OPTIONS,
  examples: [
    ['agentps list --status blocked', 'Who is waiting for me?'],
    ['agentps list . --since 7d', "This directory's last week"],
    ['agentps list --live --host all', 'What runs on any of my machines'],
  ],
  run: list,
});
