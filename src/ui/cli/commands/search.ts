import { isAbsolute, normalize } from 'node:path';
import type { Workspace } from '../../../config/workspace.ts';
import { choose } from '../../../inventory/choose.ts';
import { UsageError } from '../../../model/errors.ts';
import { plural } from '../../../model/text.ts';
import { withIndex } from '../../../queries/indexed.ts';
import { type Search, search } from '../../../queries/search.ts';
import { parseQuery } from '../../../queries/terms.ts';
import { hitJson, hitLines } from '../../../view/hits.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, reportProblems, tableOptionsFor, warn } from '../output.ts';
import { withProgress } from '../progress.ts';
import { absolutePath, parseSelection, spellingsOf } from '../selection.ts';

export const HITS_ON_A_TERMINAL = 10;

function fileSought(typed: string | undefined, workspace: Workspace): Search['file'] {
  if (typed === undefined) return undefined;
  const isAnchored = isAbsolute(typed) || /^(~|\.\.?)(\/|$)/.test(typed);
  return { paths: spellingsOf(absolutePath(typed, workspace)), ending: isAnchored ? undefined : normalize(typed) };
}

export const run: Run = async (args, workspace) => {
  const query = parseQuery(args.words.join(' '));
  const file = fileSought(args.text('file'), workspace);
  if (query.required.length === 0 && !file) throw new UsageError('give a word to search for, or --file PATH');
  const selection = parseSelection(args, workspace, []);
  const json = args.flag('json');
  const isForEyes = !json && process.stdout.isTTY;
  const limit = args.count('limit') ?? (isForEyes ? HITS_ON_A_TERMINAL : Infinity);

  const { inventory, rows, problems } = await choose(workspace, selection);
  const { hits, total } = await withProgress((progress) =>
    withIndex(workspace, inventory, { progress }, (index) => search(index, { query, file, rows, limit })),
  );

  if (json) printJson(hits.map(hitJson));
  else if (total === 0) warn('nothing found');
  else {
    const options = tableOptionsFor(process.stdout);
    const more =
      isForEyes && total > hits.length
        ? ['', options.theme.paint.dim(`${plural(total - hits.length, 'more session')}: add --limit all`)]
        : [];
    print([...hits.flatMap((hit) => ['', ...hitLines(hit, workspace.places.home, options)]).slice(1), ...more]);
  }
  return reportProblems(problems());
};
