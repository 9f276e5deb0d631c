// What doctor says of agentps's own configuration, cache and data.

import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { indexPath } from '../../history/index/database.ts';
import { readNames } from '../../inventory/names.ts';
import { readPins } from '../../inventory/pins.ts';
import type { Workspace } from '../../inventory/workspace.ts';
import { openReadOnly } from '../../kit/sqlite.ts';
import { groupBy } from '../../model/collections.ts';
import { errorMessage, type Problem } from '../../model/errors.ts';
import { shortId } from '../../model/ids.ts';
import { plural } from '../../model/text.ts';
import type { Places } from '../../system/places.ts';
import { pinnedCopies } from '../pins/copies.ts';
import { Trash } from '../trash/trash.ts';
import { error, type Finding, findingOf, ok, warning } from './finding.ts';

export function examineOwnFiles(workspace: Workspace): Record<'configuration' | 'cache' | 'data', Finding[]> {
  const { cache, data, otherData, pointer } = workspace.places;
  return {
    configuration: examineConfiguration(workspace),
    cache: [examineDirectory(cache, warning, 'every command will be slower'), ...examineIndex(cache)],
    data: [
      examineDirectory(data, error, 'nothing can be deleted or named'),
      ...otherData.map((folder) => ok(`the pins and the trash in ${folder} count too, as ${pointer} says`)),
      ...examineTrash(workspace.places),
      examineNames(data),
      ...examinePins(data),
    ],
  };
}

function examineConfiguration({ config, handlers, instances }: Workspace): Finding[] {
  return [
    ok(existsSync(config.path) ? `${config.path} is in use` : `there is no ${config.path}, so the defaults apply`),
    ...config.warnings.map(warning),
    ...instances.filter(({ enabled }) => !enabled).map(({ name }) => ok(`${name} is turned off`)),
    ...Array.from(handlers.files, ([{ name }, file]) => ok(`${file} is the handler of ${name}`)),
    ...handlers.problems.map(findingOf),
  ];
}

function examineDirectory(path: string, complain: (message: string) => Finding, consequence: string): Finding {
  const nearest = (place: string): string => (existsSync(place) ? place : nearest(dirname(place)));
  try {
    accessSync(nearest(path), constants.W_OK | constants.X_OK);
    return ok(`${path} can be written`);
  } catch {
    return complain(`${path} cannot be written, so ${consequence}`);
  }
}

function examineIndex(cache: string): Finding[] {
  if (!existsSync(indexPath(cache))) return [ok('there is no search index yet')];
  try {
    const database = openReadOnly(indexPath(cache));
    const verdict = database.pragma('quick_check(1)', { simple: true });
    database.close();
    if (verdict !== 'ok') throw new Error('it is damaged');
    return [ok('the search index is sound')];
  } catch (cause) {
    return [warning(`the search index cannot be used (${errorMessage(cause)}): run "agentps index --rebuild"`)];
  }
}

function examineTrash(places: Places): Finding[] {
  const trash = new Trash(places);
  const problems: Problem[] = [];
  try {
    const [entries, unfinished] = [trash.entries(problems), trash.unfinishedIds()];
    const interrupted = `${plural(unfinished.length, 'action')} did not finish: the next one that changes sessions takes that back`;
    return [
      ok(`the trash holds ${plural(entries.length, 'entry', 'entries')}`),
      ...problems.map(findingOf),
      ...(unfinished.length > 0 ? [warning(interrupted)] : []),
    ];
  } catch (cause) {
    return [error(`cannot read the trash: ${errorMessage(cause)}`)];
  }
}

function examinePins(data: string): Finding[] {
  const problems: Problem[] = [];
  try {
    const [pins, copies] = [readPins(data), groupBy(pinnedCopies(data).entries(problems), ({ session }) => session)];
    const doubts = pins.flatMap(({ session, store }) => {
      const own = copies.get(session)?.filter((copy) => copy.store === store) ?? [];
      const name = `the pinned session ${shortId(session)}`;
      if (own.length === 0) return warning(`${name} has no copy: run "agentps pin ${shortId(session)}"`);
      return own.slice(1).map(({ dir }) => warning(`${name} has lost a part of its history, which is kept in ${dir}`));
    });
    return [ok(`you have pinned ${plural(pins.length, 'session')}`), ...doubts, ...problems.map(findingOf)];
  } catch (cause) {
    return [error(errorMessage(cause))];
  }
}

function examineNames(data: string): Finding {
  try {
    return ok(`you have named ${plural(readNames(data).length, 'session')}`);
  } catch (cause) {
    return error(errorMessage(cause));
  }
}
