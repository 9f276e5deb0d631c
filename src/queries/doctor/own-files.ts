// What doctor says of agentps's own configuration, cache and data.

import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Places } from '../../config/places.ts';
import type { Workspace } from '../../config/workspace.ts';
import { openReadOnly } from '../../kit/sqlite.ts';
import { groupBy } from '../../model/collections.ts';
import { errorMessage, type Problem } from '../../model/errors.ts';
import { shortId } from '../../model/session.ts';
import { plural } from '../../model/text.ts';
import { indexPath } from '../../storage/index/database.ts';
import { Ledger } from '../../storage/ledger.ts';
import { readNames, readPins } from '../../storage/lists.ts';
import { pinnedCopies, Trash } from '../../storage/trash/trash.ts';
import { errorFinding, type Finding, findingOf, okFinding, warningFinding } from './finding.ts';

export function examineOwnFiles(workspace: Workspace): Record<'configuration' | 'cache' | 'data', Finding[]> {
  const { cache, data, otherData, pointer } = workspace.places;
  return {
    configuration: examineConfiguration(workspace),
    cache: [examineDirectory(cache, warningFinding, 'every command will be slower'), ...examineIndex(cache)],
    data: [
      examineDirectory(data, errorFinding, 'nothing can be deleted or named'),
      ...otherData.map((folder) => okFinding(`the pins and the trash in ${folder} count too, as ${pointer} says`)),
      ...examineTrash(workspace.places),
      examineNames(data),
      ...examinePins(data),
      examineLedger(data),
    ],
  };
}

function examineConfiguration({ config, handlers, instances }: Workspace): Finding[] {
  return [
    okFinding(
      existsSync(config.path) ? `${config.path} is in use` : `there is no ${config.path}, so the defaults apply`,
    ),
    ...config.warnings.map(warningFinding),
    ...instances.filter(({ enabled }) => !enabled).map(({ name }) => okFinding(`${name} is turned off`)),
    ...Array.from(handlers.files, ([{ name }, file]) => okFinding(`${file} is the handler of ${name}`)),
    ...handlers.problems.map(findingOf),
  ];
}

function examineDirectory(path: string, complain: (message: string) => Finding, consequence: string): Finding {
  const nearest = (place: string): string => (existsSync(place) ? place : nearest(dirname(place)));
  try {
    accessSync(nearest(path), constants.W_OK | constants.X_OK);
    return okFinding(`${path} can be written`);
  } catch {
    return complain(`${path} cannot be written, so ${consequence}`);
  }
}

/** To check a larger index takes over a tenth of a second. A command that meets damage replaces it anyway. */
const QUICKLY_CHECKED = 16 * 2 ** 20;

function examineIndex(cache: string): Finding[] {
  if (!existsSync(indexPath(cache))) return [okFinding('there is no search index yet')];
  if (statSync(indexPath(cache)).size > QUICKLY_CHECKED) return [okFinding('there is a search index')];
  try {
    const database = openReadOnly(indexPath(cache));
    const verdict = database.pragma('quick_check(1)', { simple: true });
    database.close();
    if (verdict !== 'ok') throw new Error('it is damaged');
    return [okFinding('the search index is sound')];
  } catch (cause) {
    return [warningFinding(`the search index cannot be used (${errorMessage(cause)}): run "agentps index --rebuild"`)];
  }
}

function examineTrash(places: Places): Finding[] {
  const trash = new Trash(places);
  const problems: Problem[] = [];
  try {
    const [entries, unfinished] = [trash.entries(problems), trash.unfinishedIds()];
    const interrupted = `${plural(unfinished.length, 'action')} did not finish: the next one that changes sessions takes that back`;
    return [
      okFinding(`the trash holds ${plural(entries.length, 'entry', 'entries')}`),
      ...problems.map(findingOf),
      ...(unfinished.length > 0 ? [warningFinding(interrupted)] : []),
    ];
  } catch (cause) {
    return [errorFinding(`cannot read the trash: ${errorMessage(cause)}`)];
  }
}

function examinePins(data: string): Finding[] {
  const problems: Problem[] = [];
  try {
    const [pins, copies] = [readPins(data), groupBy(pinnedCopies(data).entries(problems), ({ session }) => session)];
    const doubts = pins.flatMap(({ session, birth, store }) => {
      const own = copies.get(session)?.filter((copy) => copy.store === store && copy.birth === birth) ?? [];
      const name = `the pinned session ${shortId(session)}`;
      if (own.length === 0) return warningFinding(`${name} has no copy: run "agentps pin ${shortId(session)}"`);
      return own
        .slice(1)
        .map(({ dir }) => warningFinding(`${name} has lost a part of its history, which is kept in ${dir}`));
    });
    return [okFinding(`you have pinned ${plural(pins.length, 'session')}`), ...doubts, ...problems.map(findingOf)];
  } catch (cause) {
    return [errorFinding(errorMessage(cause))];
  }
}

function examineLedger(data: string): Finding {
  const ledger = new Ledger(data);
  try {
    return okFinding(`the ledger has the spending of ${plural(ledger.stamps().length, 'transcript')}`);
  } catch (cause) {
    return errorFinding(errorMessage(cause));
  } finally {
    ledger.close();
  }
}

function examineNames(data: string): Finding {
  try {
    return okFinding(`you have named ${plural(readNames(data).length, 'session')}`);
  } catch (cause) {
    return errorFinding(errorMessage(cause));
  }
}
