// Writes the man page from the command definitions, so that it says what --help says.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadDefinitions } from './definitions.mjs';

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
  '~/.local/share/agentps/': 'The trash, names, pins, and the ledger of spending.',
  '~/.local/state/agentps/': 'What was running, what you have seen, and quota readings.',
};

export async function writeManPage(root, version) {
  const { groups, filters, globalOptions, selectors } = await loadDefinitions();
  const lines = [
    `.TH AGENTPS 1 "" "agentps ${version}" "User Commands"`,
    '.nh',
    '.ad l',
    '.SH NAME',
    text('agentps - ps for coding agents'),
    '.SH SYNOPSIS',
    `${bold('agentps')} [${italic('command')}] [${italic('options')}]`,
    '.SH DESCRIPTION',
    'See what your coding agents ask, answer them, and find, resume, stop or delete any session.',
    'With no command it opens top, and in a pipe it lists.',
    ...groups.flatMap(({ title, commands }) => [`.SH ${title.toUpperCase()}`, ...commands.flatMap(commandSection)]),
    '.SH SELECTORS',
    text(`${selectors}.`),
    'A path means every session at or under that directory. Several selectors add up.',
    '.SH FILTERS',
    'Filters narrow the selectors and each other.',
    ...optionItems(filters),
    '.SH GLOBAL OPTIONS',
    ...optionItems(globalOptions),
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
