import type { Workspace } from '../../config/workspace.ts';
import type { Row } from '../../inventory/row.ts';
import { platform } from '../../platform/index.ts';
import { type CellContext, COLUMNS, type Column, USUAL_COLUMNS } from '../../view/columns.ts';
import { listingLines } from '../../view/listing.ts';
import { themeFor } from '../../view/theme.ts';
import { type Arguments, oneOf } from './arguments.ts';
import { print, windowOf } from './output.ts';

/** `a,b` means just those, and none of them is dropped to fit. `+a,b` adds them to the usual ones. */
export function chooseColumns(args: Arguments): readonly Column[] {
  const typed = args.list('columns');
  if (!typed) return USUAL_COLUMNS;
  const names = COLUMNS.map(({ name }) => name.toLowerCase());
  const chosen = typed.flatMap(
    (name) => COLUMNS[names.indexOf(oneOf('columns', name.toLowerCase().replace(/^\+/, ''), names))] ?? [],
  );
  if (typed[0]?.startsWith('+')) return COLUMNS.filter((column) => !column.optional || chosen.includes(column));
  return chosen.map((column) => ({ ...column, importance: undefined }));
}

export async function cpuShares(columns: readonly Column[]): Promise<CellContext['cpuOf']> {
  if (!columns.some(({ name }) => name === 'CPU')) return undefined;
  const overview = await platform.overview();
  return (pid) => overview.get(pid)?.cpu ?? 0;
}

export async function prepareTable(
  args: Arguments,
  { config, places }: Workspace,
): Promise<{ print(rows: readonly Row[], limit: number | undefined): void }> {
  const columns = chooseColumns(args);
  const window = windowOf(process.stdout);
  const context = {
    now: Date.now(),
    dateFormat: config.ui.date,
    home: window && places.home,
    cpuOf: await cpuShares(columns),
  };
  const options = { columns, window, context, headers: !args.flag('no-headers'), theme: themeFor(window !== null) };
  return { print: (rows, limit) => print(listingLines(rows, { ...options, limit })) };
}
