// Prints docs/agents.md with its table made afresh from the handlers. With --write, it saves that.
import { readFileSync, writeFileSync } from 'node:fs';
import { loadSource } from './load-source.mjs';
import { markdownTable } from './markdown-table.mjs';

const { BUILT_IN_HANDLERS } = await loadSource('handlers/index.ts');
const { ABILITY_NAMES, abilitiesOf } = await loadSource('src/config/abilities.ts');

const rows = [
  ['Agent', 'Default store', ...ABILITY_NAMES.map((name) => `\`${name}\``), 'Checked with'],
  ...BUILT_IN_HANDLERS.map((handler) => [
    handler.name,
    `\`${handler.locate((name) => (name === 'HOME' ? '~' : undefined))}\``,
    ...ABILITY_NAMES.map((name) => (abilitiesOf(handler).includes(name) ? 'yes' : '-')),
    handler.checked.version +
      { run: '', headless: ', run headless only', format: ', format only' }[handler.checked.how],
  ]),
];
const table = `${markdownTable(rows).join('\n')}\n`;

const path = new URL('../docs/agents.md', import.meta.url);
const page = readFileSync(path, 'utf8').replace(/(^\|.*\n)+/m, () => table);
if (process.argv.includes('--write')) writeFileSync(path, page);
else process.stdout.write(page);
