// Says what may come next on a command line, from the commands' own definitions.

import type { Workspace } from '../../../config/workspace.ts';
import { groupBy } from '../../../model/collections.ts';
import { idBegins, shortId } from '../../../model/session.ts';
import { sessionsBeginning } from '../../../queries/list.ts';
import type { Reader } from '../../../queries/reader.ts';
import { listTrash } from '../../../queries/trash.ts';
import type { Option } from '../../options.ts';
import { enabledNames } from '../../selection.ts';
import { type CommandModule, GLOBAL_OPTIONS } from '../command.ts';

export interface Completion {
  word: string;
  about?: string;
}

/** Leaves it to the shell's own completion of file names. */
export const FILES = ':files';

type Completions = Completion[] | typeof FILES;

/** What help calls a word or a value that is a path. */
const PLACE = /^\W*(path|dir|file|old|new)\W*$/i;
/** More would scroll the newest off the screen. Typing a character or two finds the older ones. */
const MOST_SESSIONS = 40;

/** The last of `typed` is the word under the cursor, which may be empty. */
export async function completionsFor(
  typed: readonly string[],
  commands: ReadonlyMap<string, CommandModule>,
  reader: Reader,
): Promise<Completions> {
  const current = typed.at(-1) ?? '';
  const all = await allCompletions(typed.slice(0, -1), current, commands, reader);
  return all === FILES ? all : all.filter(({ word }) => word.startsWith(current));
}

async function allCompletions(
  before: readonly string[],
  current: string,
  commands: ReadonlyMap<string, CommandModule>,
  reader: Reader,
): Promise<Completions> {
  let command: CommandModule | undefined;
  const options = (): [string, Option][] =>
    Object.entries({ ...(command ?? commands.get('list'))?.options, ...GLOBAL_OPTIONS });
  const optionCalled = (word?: string): Option | undefined =>
    options().find(([name, { alias }]) => word === `--${name}` || (alias && word === `-${alias}`))?.[1];
  let open: Option | undefined;
  let position = 0;
  for (const word of before) {
    const isValue = open?.value !== undefined;
    open = isValue ? undefined : optionCalled(word);
    if (isValue || word.startsWith('-')) continue;
    if (command) position++;
    else command = commands.get(word);
  }

  const filled = open?.value ? open : optionCalled(/^(--[\w-]+)=/.exec(current)?.[1]);
  if (filled) return valuesOf(filled, current, reader.workspace);
  if (current.startsWith('-')) return options().map(([name, { describe }]) => ({ word: `--${name}`, about: describe }));
  if (command) return wordsOf(command, position, current, reader);
  // Each is offered under its own name, which comes before its aliases.
  return Array.from(groupBy(commands, ([, one]) => one).values(), ([[word, { describe }]]) => ({
    word,
    about: describe,
  }));
}

async function valuesOf(
  { value = '', choices, offers }: Option,
  current: string,
  workspace: Workspace,
): Promise<Completions> {
  if (PLACE.test(value)) return FILES;
  // The option itself, in --agent=claude,co, and the earlier names of a list stay as they are.
  const [kept = ''] = /^.*[=,]\+?|^\+/.exec(current) ?? [];
  return (choices ?? (await offers?.(workspace)) ?? []).map((word) => ({ word: kept + word }));
}

/** Reads a command's words as its help shows them: `<id> <name>`, `[selector..]`, `<bash|zsh|fish>`. */
async function wordsOf(
  command: CommandModule,
  position: number,
  current: string,
  reader: Reader,
): Promise<Completions> {
  const slots = command.words?.split(' ') ?? [];
  const slot = slots[position] ?? slots.slice(-1).find((last) => last.includes('..')) ?? '';
  const name = slot.replace(/[^\w|]/g, '');
  if (PLACE.test(name)) return FILES;
  if (name === 'agent') return enabledNames(reader.workspace).map((word) => ({ word }));
  if (name === 'id' || name === 'selector') return /^[.~]|\//.test(current) ? FILES : idsFor(command, current, reader);
  return name.includes('|') || name === 'empty' ? name.split('|').map((word) => ({ word })) : [];
}

async function idsFor({ completes }: CommandModule, typed: string, reader: Reader): Promise<Completion[]> {
  const sessions: { agent: string; id: string | null; title: string | null }[] =
    completes === 'trashed'
      ? listTrash(reader.workspace).value.map(({ agent, session, title }) => ({ agent, id: session, title }))
      : await sessionsBeginning(reader, typed, completes === 'running');
  const matching = sessions.flatMap(({ id, ...about }) => (id && idBegins(id, typed) ? { id, ...about } : []));
  return [...groupBy(matching, ({ id }) => (shortId(id).startsWith(typed) ? shortId(id) : id))]
    .filter(([word]) => !word.startsWith('-'))
    .slice(0, MOST_SESSIONS)
    .map(([word, [{ agent, title }]]) => ({ word, about: `${agent}: ${title ?? '-'}` }));
}
