// What may come next on a command line. Commands and options are read from their definitions.
import { successorsIn } from '../../../config/commands.ts';
import { SORT_ORDERS, THIS_MACHINE } from '../../../config/config.ts';
import type { Workspace } from '../../../config/workspace.ts';
import { LIVE_ONLY, takeInventory } from '../../../inventory/inventory.ts';
import { sortRows } from '../../../inventory/order.ts';
import { isListed } from '../../../inventory/row.ts';
import { type Candidate, candidateOf } from '../../../inventory/select.ts';
import { groupBy } from '../../../model/collections.ts';
import { idMatches, STATUSES, shortId } from '../../../model/session.ts';
import { GOALS } from '../../../queries/wait.ts';
import {
  type Definition,
  FILTER_OPTIONS,
  GLOBAL_OPTIONS,
  type Option,
  type Options,
} from '../definitions/definition.ts';
import { LIST } from '../definitions/sessions.ts';

export interface Completion {
  word: string;
  about?: string;
}

/** Leaves it to the shell's own completion of file names. */
export const FILES = ':files';
type Answer = Completion[] | typeof FILES;

/** What help calls a word or a value that is a path. */
const PLACE = /^\W*(path|dir|file|old|new)\W*$/i;

/** The values of the options that take only a few, by the option's name. */
const CHOICES: Readonly<Record<string, (workspace: Workspace, command?: string) => Promise<readonly string[]>>> = {
  status: async () => STATUSES,
  sort: async () => SORT_ORDERS,
  host: async ({ config }) => ['all', THIS_MACHINE, ...config.hosts.map(({ name }) => name)],
  until: async () => GOALS,
  by: async (_, command) =>
    command === 'du'
      ? (await import('../../../queries/du/index.ts')).DISK_GROUPINGS
      : (await import('../../../queries/usage.ts')).GROUPINGS,
  columns: async () => (await import('../../../view/columns.ts')).COLUMNS.map(({ name }) => name.toLowerCase()),
};

function optionsOf({ options, takesFilters }: Definition): Options {
  return { ...options, ...(takesFilters && FILTER_OPTIONS), ...GLOBAL_OPTIONS };
}

function optionCalled(word: string, command = LIST): [string, Option] | undefined {
  return Object.entries(optionsOf(command)).find(
    ([name, { alias }]) => word === `--${name}` || (alias && word === `-${alias}`),
  );
}

/** The last of `typed` is the word under the cursor, which may be empty. */
export async function candidatesFor(
  typed: readonly string[],
  commands: readonly Definition[],
  workspace: Workspace,
): Promise<Answer> {
  const current = typed.at(-1) ?? '';
  const answer = await allCandidates(typed.slice(0, -1), current, commands, workspace);
  return answer === FILES ? answer : answer.filter(({ word }) => word.startsWith(current));
}

async function allCandidates(
  before: readonly string[],
  current: string,
  commands: readonly Definition[],
  workspace: Workspace,
): Promise<Answer> {
  let command: Definition | undefined;
  let open: [string, Option] | undefined;
  let position = 0;
  for (const word of before) {
    const isValue = open?.[1].value !== undefined;
    open = isValue ? undefined : optionCalled(word, command);
    if (isValue || word.startsWith('-')) continue;
    if (command) position++;
    else command = commands.find(({ name }) => name === word);
  }
  if (open?.[1].value) return valuesOf(open, current, workspace, command);

  const [, flag] = /^(--[\w-]+)=/.exec(current) ?? [];
  const joined = flag && optionCalled(flag, command);
  if (joined) return valuesOf(joined, current, workspace, command);
  if (current.startsWith('-'))
    return Object.entries(optionsOf(command ?? LIST)).map(([name, { describe }]) => ({
      word: `--${name}`,
      about: describe,
    }));
  if (!command) return commands.map(({ name, describe }) => ({ word: name, about: describe }));
  return wordsOf(command, position, current, workspace);
}

async function valuesOf(
  [name, { value = '' }]: [string, Option],
  current: string,
  workspace: Workspace,
  command: Definition | undefined,
): Promise<Answer> {
  if (PLACE.test(value)) return FILES;
  const able =
    name === 'to'
      ? successorsIn(workspace)
      : workspace.instances.filter(({ handler }) => name !== 'fetch' || handler.fetches);
  const agents = able.flatMap((instance) => (instance.enabled ? instance.name : []));
  const choices =
    name === 'agent' || value === 'AGENT' ? agents : ((await CHOICES[name]?.(workspace, command?.name)) ?? []);
  // The option itself, in --agent=claude,co, and the earlier names of a list stay as they are.
  const [kept = ''] = /^.*[=,]\+?|^\+/.exec(current) ?? [];
  return choices.map((choice) => ({ word: kept + choice }));
}

/** Reads a command's words as its help shows them: `<id> <name>`, `[selector..]`, `<bash|zsh|fish>`. */
async function wordsOf(command: Definition, position: number, current: string, workspace: Workspace): Promise<Answer> {
  const slots = command.words?.split(' ') ?? [];
  const slot = slots[position] ?? slots.slice(-1).find((last) => last.includes('..')) ?? '';
  const name = slot.replace(/[^\w|]/g, '');
  if (PLACE.test(name)) return FILES;
  if (name === 'id' || name === 'selector')
    return /^[.~]|\//.test(current) ? FILES : sessionCandidates(command.name, current, workspace);
  return name.includes('|') || name === 'empty' ? name.split('|').map((word) => ({ word })) : [];
}

/** More would scroll the newest off the screen. Typing a character or two finds the older ones. */
const MOST_OFFERED = 40;
const FOR_RUNNING = ['attach', 'kill', 'status', 'wait', 'watch'];

async function sessionsFor(command: string, typed: string, workspace: Workspace): Promise<Candidate[]> {
  if (command === 'restore') {
    const { Trash } = await import('../../../storage/trash/trash.ts');
    return new Trash(workspace.places).entries([]).map(({ agent, session, title }) => ({ agent, id: session, title }));
  }
  const past = FOR_RUNNING.includes(command) ? LIVE_ONLY : (id: string): boolean => idMatches(id, typed);
  const { rows } = await takeInventory(workspace, { past });
  return sortRows(rows.filter(isListed), 'date').map(candidateOf);
}

export async function sessionCandidates(
  command: string,
  typed: string,
  workspace: Workspace,
): Promise<{ word: string; about: string }[]> {
  const sessions = (await sessionsFor(command, typed, workspace)).filter(({ id }) => id && idMatches(id, typed));
  const byWord = groupBy(sessions, ({ id }) => (shortId(id).startsWith(typed) ? shortId(id) : id));
  return [...byWord]
    .filter(([word]) => !word.startsWith('-'))
    .slice(0, MOST_OFFERED)
    .map(([word, [{ agent, title }]]) => ({ word, about: `${agent}: ${title ?? '-'}` }));
}
