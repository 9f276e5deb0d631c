import { rename } from '../../../actions/rename.ts';
import { labelOf } from '../../../inventory/row.ts';
import { UsageError } from '../../../model/errors.ts';
import { printable, toTitle } from '../../../model/text.ts';
import { rowJson } from '../../../view/json.ts';
import type { Run } from '../definitions/index.ts';
import { findOne } from '../one-session.ts';
import { print, printJson } from '../output.ts';
import { checkPrefixes, parseSelector } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const [id, ...words] = args.words;
  if (id === undefined || words.length === 0) throw new UsageError('give an id and a name, or "" to reset the name');
  checkPrefixes([parseSelector(id, workspace)]);
  const { row } = await findOne([id], workspace);
  await rename(workspace, row, words.join(' '));

  const name = toTitle(words.join(' '));
  if (args.flag('json')) printJson(rowJson({ ...row, title: name ?? row.session?.title ?? null }));
  else print([printable(name ? `${labelOf(row)} is now "${name}".` : `${labelOf(row)} has its own title again.`)]);
  return 0;
};
