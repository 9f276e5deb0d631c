// Prints docs/commands.md, made afresh from the command definitions. With --write, it saves that.
import { writeFileSync } from 'node:fs';
import { loadDefinitions } from './definitions.mjs';
import { markdownTable } from './markdown-table.mjs';

const { groups, filters, globalOptions, selectors } = await loadDefinitions();

const code = (text) => `\`${text}\``;
const cell = (text) => text.replaceAll('|', '\\|');
function rowOf([name, { alias, value, describe }]) {
  const names = [...(alias ? [`-${alias}`] : []), `--${name}${value ? ` ${value}` : ''}`];
  return [names.map(code).join(', '), describe].map(cell);
}
const table = (options) =>
  Object.keys(options).length === 0
    ? []
    : [...markdownTable([['Option', 'Does'], ...Object.entries(options).map(rowOf)]), ''];

const section = ({ name, words = '', describe, takesFilters, aliases, options, examples }) => [
  `### ${name}`,
  '',
  code(`agentps ${name} ${words}`.trim()),
  '',
  `${describe}.${takesFilters ? ' It takes the [filters](#filters).' : ''}${aliases.length > 0 ? ` Also: ${aliases.join(', ')}.` : ''}`,
  '',
  ...table(options),
  '```sh',
  ...examples.flatMap(([line, effect]) => [`# ${effect}`, line]),
  '```',
  '',
];

const page = [
  '# Commands',
  '',
  'This page is made from the definitions of the commands, by `node scripts/reference.mjs --write`.',
  '`agentps COMMAND --help` and `man agentps` have the same text. A mistyped command or option gets a suggestion.',
  '',
  'Alone, `agentps` opens `top`. In a pipe, or with options or a path, it lists.',
  `${selectors}. [Listing](listing.md#selectors-and-filters) has the rules.`,
  '',
  ...groups.flatMap(({ title, commands }) => [`## ${title}`, '', ...commands.flatMap(section)]),
  '## Filters',
  '',
  ...table(filters),
  '## Options of every command',
  '',
  ...table(globalOptions),
].join('\n');

if (process.argv.includes('--write')) writeFileSync(new URL('../docs/commands.md', import.meta.url), page);
else process.stdout.write(page);
