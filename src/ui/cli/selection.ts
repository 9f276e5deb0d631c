// From words and options to a checked selection.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { distinctStores, isStoreOf } from '../../config/instances.ts';
import type { Workspace } from '../../config/workspace.ts';
import { realPath } from '../../kit/files.ts';
import { unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { expandHome, isWithin } from '../../model/paths.ts';
import type { Filters, Selection, Selector } from '../../model/selection.ts';
import { STATUSES } from '../../model/session.ts';
import { parseMoment } from '../../model/time.ts';
import { checkoutAt, worktreesOf } from '../../platform/git.ts';
import { type Arguments, oneOf } from './arguments.ts';

const SHORTEST_PREFIX = 4;

export function absolutePath(typed: string, { places }: Workspace): string {
  return resolve(expandHome(typed, places.home));
}

/** Agents record a directory with its symlinks resolved, or as the shell had it. */
export function spellingsOf(path: string): string[] {
  return unique([path, realPath(path)]);
}

/** An instance that shares its directory with another is listed under that one's name. */
function listedName(name: string, { instances, config }: Workspace): string {
  const instance = instances.find((known) => known.name === name);
  if (!instance) return name;
  const listed = distinctStores(instances).find((store) => isStoreOf(store, instance.handler, instance.dir));
  if (!listed) throw new UsageError(`${name} is turned off: remove it from [agents] in ${config.path}`);
  return listed.name;
}

export function parseSelector(typed: string, workspace: Workspace): Selector {
  if (typed.trim() === '' || typed === '-') throw new UsageError('a selector is empty: give an id, pid:N or a path');
  if (['.', '..', '~'].includes(typed) || typed.includes('/')) {
    return { kind: 'path', typed, paths: spellingsOf(absolutePath(typed, workspace)) };
  }
  const [, scope, rest = ''] = /^([^:]*):(.*)$/s.exec(typed) ?? [];
  if (scope === 'pid') {
    if (!/^[1-9]\d*$/.test(rest)) throw new UsageError(`"${typed}" is not a PID: write it as pid:1234`);
    return { kind: 'pid', typed, pid: Number(rest) };
  }
  if (scope === undefined || !workspace.instances.some(({ name }) => name === scope))
    return { kind: 'id', typed, id: typed };
  if (rest === '') throw new UsageError(`"${typed}" has no id after the colon`);
  return { kind: 'id', typed, id: rest, instance: listedName(scope, workspace) };
}

function parseFilters(args: Arguments, workspace: Workspace): Filters {
  const names = ['all', ...workspace.instances.map(({ name }) => name)];
  const agents = args.list('agent')?.map((name) => listedName(oneOf('agent', name, names), workspace));
  const [cwd, repo] = [args.text('cwd'), args.text('repo')];
  return {
    agents: agents?.includes('all') ? undefined : agents,
    places: [
      ...(cwd === undefined ? [] : [{ paths: spellingsOf(absolutePath(cwd, workspace)) }]),
      ...(repo === undefined ? [] : [checkoutsOf(absolutePath(repo, workspace))]),
    ],
    live: args.flag('live'),
    statuses: args.list('status')?.map((status) => oneOf('status', status, STATUSES)),
    since: momentOf(args, 'since'),
    olderThan: momentOf(args, 'older-than'),
    orphans: args.flag('orphans'),
  };
}

function checkoutsOf(path: string): Filters['places'][number] {
  const checkout = existsSync(path) && checkoutAt(realPath(path));
  if (!checkout) throw new UsageError(`${path} is not in a git repository: use --cwd for a plain directory`);
  return { paths: worktreesOf(checkout).flatMap(spellingsOf), repo: checkout.repository };
}

function momentOf(args: Arguments, option: string): number | undefined {
  const text = args.text(option);
  const moment = text === undefined ? undefined : parseMoment(text, Date.now());
  if (moment === null)
    throw new UsageError(`--${option} takes a duration such as 30d or 2h, or a date such as 2026-01-31, not "${text}"`);
  return moment;
}

export function parseSelection(args: Arguments, workspace: Workspace, words = args.words): Selection {
  return { selectors: words.map((word) => parseSelector(word, workspace)), filters: parseFilters(args, workspace) };
}

export function checkPrefixes(selectors: readonly Selector[]): void {
  const short = selectors.find((selector) => selector.kind === 'id' && selector.id.length < SHORTEST_PREFIX);
  if (short)
    throw new UsageError(
      `"${short.typed}" is too short to act on: give ${SHORTEST_PREFIX} characters of the id or more`,
    );
}

/** For a command that takes sessions only by name. */
export function parseIds(args: Arguments, workspace: Workspace): (Selector & { kind: 'id' })[] {
  const selectors = args.words.map((word) => parseSelector(word, workspace));
  const ids = selectors.filter((selector) => selector.kind === 'id');
  if (ids.length === 0 || ids.length < selectors.length) throw new UsageError('give session ids, or the start of each');
  checkPrefixes(ids);
  return ids;
}

/** For a command that stops or changes sessions: a slip of the hand must not select them all. */
export function parseNarrowSelection(args: Arguments, workspace: Workspace, hasOwnFilter = false): Selection {
  const selection = parseSelection(args, workspace);
  const { selectors, filters } = selection;
  checkPrefixes(selectors);
  const homes = spellingsOf(workspace.places.home);
  const isEverywhere = (paths: readonly string[]): boolean =>
    paths.some((path) => homes.some((home) => isWithin(home, path)));
  const { places, ...others } = filters;
  const isFiltered =
    hasOwnFilter ||
    Object.values(others).some((value) => value !== undefined && value !== false) ||
    !places.every(({ paths }) => isEverywhere(paths));
  const isSelective =
    selectors.length > 0 && !selectors.some((selector) => selector.kind === 'path' && isEverywhere(selector.paths));
  if (!isFiltered && !isSelective) {
    throw new UsageError('that would be every session: give an id, a path below your home directory, or a filter');
  }
  return selection;
}
