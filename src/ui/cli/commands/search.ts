// `search`: finds sessions by their content.

import { plural } from '../../../model/text.ts';
import { searchSessions } from '../../../queries/search.ts';
import { hitJson, hitLines } from '../../../view/hits.ts';
import { count, flag, text } from '../../options.ts';
import { FILTERS, onBranch, parseFile, parseFilters } from '../../selection.ts';
import { defineCommand, EXIT_CODE, HOSTS, homeOf } from '../command.ts';
import { finish, print, printJson, tableOptionsFor, warn } from '../output.ts';

const HITS_ON_A_TERMINAL = 10;

export default defineCommand({
  words: '[word..]',
  describe: 'Find sessions by what was said or done in them',
  options: {
    file: text('PATH', 'Only sessions that wrote this file, or in this directory'),
    limit: count('At most this many sessions, or "all"'),
    fuzzy: flag('With no hit, try stems, near spellings and some of the words. A terminal always does'),
    archived: flag('Search archived sessions too'),
    ...EXIT_CODE,
    ...HOSTS,
    ...FILTERS,
  },
  examples: [
    ['agentps search migra rollback', 'Words, or the starts of words'],
    [`agentps search '"connection refused" -redis'`, 'A phrase, and a word to exclude'],
    ['agentps search --file src/db.ts', 'Who wrote this file?'],
  ],
  async run(call) {
    const { options, workspace, remote } = call;
    const isForEyes = !options.json && process.stdout.isTTY;
    const [words, limit] = [call.words.join(' '), options.limit ?? (isForEyes ? HITS_ON_A_TERMINAL : Infinity)];
    const answer = remote
      ? await remote.search(words, limit, isForEyes)
      : await searchSessions(call.reader, {
          text: words,
          limit,
          file: options.file === undefined ? undefined : parseFile(options.file, workspace),
          archived: options.archived,
          // What asks for an exit status wants to know whether there is a hit.
          fuzzy: options.fuzzy || (isForEyes && !options['exit-code']),
          selection: { selectors: [], filters: parseFilters(call) },
        });
    const { hits, total, loosened } = answer.value;
    if (loosened) warn(loosened);

    if (options.json) printJson(hits.map(hitJson));
    else if (total > 0) {
      const table = tableOptionsFor(process.stdout);
      const hostWidth = remote ? Math.max(...remote.hosts.map(({ name }) => name.length)) + 2 : 0;
      const lines = hits.flatMap((hit) => ['', ...hitLines(hit, homeOf(call), table, hostWidth)]).slice(1);
      const more = table.theme.paint.dim(`${plural(total - hits.length, 'more session')}: add --limit all`);
      print([...lines, ...(isForEyes && total > hits.length ? ['', more] : [])]);
    } else if (!answer.isUnanswered) warn(`nothing found${onBranch(options)}`);
    return Math.max(finish(answer, options.json), Number(options['exit-code'] && total === 0));
  },
});
