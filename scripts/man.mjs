// Writes the man page from the command definitions, so that it says what --help says.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadSource } from './load-source.mjs';

/** roff would typeset hyphens and quotes, and a command copied from the page would not run. */
const ESCAPES = { '\\': '\\e', '-': '\\-', "'": '\\(aq', '`': '\\(ga', '~': '\\(ti', '^': '\\(ha' };
const text = (plain) => plain.replace(/[\\'`~^-]/g, (char) => ESCAPES[char]).replace(/^\./, '\\&.');
const bold = (plain) => `\\fB${text(plain)}\\fR`;
const italic = (plain) => `\\fI${text(plain)}\\fR`;
const item = (term, meaning) => ['.TP', term, text(meaning)];

const optionItems = (options) =>
  Object.entries(options).flatMap(([name, { alias, value, describe }]) => {
    const names = [...(alias ? [`-${alias}`] : []), `--${name}`].map(bold).join(', ');
    return item(value ? `${names} ${italic(value)}` : names, `${describe}.`);
  });

const commandSection = ({ name, words = '', describe, takesFilters, aliases, options, examples }) => [
  `.SS ${text(`agentps ${name} ${words}`.trim())}`,
  text(
    `${describe}.${takesFilters ? ' It takes the filters.' : ''}${aliases.length > 0 ? ` Also: ${aliases.join(', ')}.` : ''}`,
  ),
  ...optionItems(options),
  '.PP',
  examples.length > 1 ? 'Examples:' : 'Example:',
  '.RS',
  ...examples.flatMap(([line, effect]) => item(text(line), effect)),
  '.RE',
];

const EXIT_STATUSES = [
  'Done, or nothing to do.',
  'Something asked for did not happen, or a store could not be read.',
  'Wrong usage or configuration.',
];
const FILES = {
  '~/.config/agentps/': 'config.toml, and handlers of your own.',
  '~/.cache/agentps/': 'Summaries and the search index. They are rebuilt if removed.',
  '~/.local/share/agentps/': 'The trash, and the names that you have given.',
};

export async function writeManPage(root, version) {
  const { loadCommands, aliasesOf, isFilter, FILTERS, GLOBAL_OPTIONS } = await loadSource(
    'src/ui/cli/commands.ts',
    'src/ui/cli/command.ts',
    'src/ui/selection.ts',
  );
  const commands = Array.from(await loadCommands(), ([name, command]) => {
    const options = Object.entries(command.options);
    const own = Object.fromEntries(options.filter((option) => !isFilter(option)));
    return { ...command, name, aliases: aliasesOf(name), options: own, takesFilters: options.some(isFilter) };
  });
  const lines = [
    `.TH AGENTPS 1 "" "agentps ${version}" "User Commands"`,
    '.nh',
    '.ad l',
    '.SH NAME',
    text('agentps - ps for coding agents'),
    '.SH SYNOPSIS',
    `${bold('agentps')} [${italic('command')}] [${italic('options')}]`,
    '.SH DESCRIPTION',
    'See which coding agents are running, and find, resume, stop or delete any session. With no command, it lists.',
    '.SH COMMANDS',
    ...commands.flatMap(commandSection),
    '.SH SELECTORS',
    'A selector is a session id or its prefix, INSTANCE:ID, pid:N, or a path such as ".",',
    'which means every session at or under that directory. Several selectors add up.',
    '.SH FILTERS',
    'Filters narrow the selectors and each other.',
    ...optionItems(FILTERS),
    '.SH GLOBAL OPTIONS',
    ...optionItems(GLOBAL_OPTIONS),
    '.SH EXIT STATUS',
    ...EXIT_STATUSES.flatMap((meaning, status) => item(bold(`${status}`), meaning)),
    '.SH FILES',
    'The XDG variables move these.',
    ...Object.entries(FILES).flatMap(([path, content]) => item(italic(path), content)),
    '.SH SEE ALSO',
    'The docs directory of the package has a page on each topic.',
  ];
  writeFileSync(join(root, 'dist/agentps.1'), `${lines.join('\n')}\n`);
}
