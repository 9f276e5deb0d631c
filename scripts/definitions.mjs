// The definitions of the commands, for the man page and the reference.
import { loadSource } from './load-source.mjs';

export async function loadDefinitions() {
  const { GROUPS, SELECTORS, loadCommand, aliasesOf, isFilter, FILTERS, GLOBAL_OPTIONS } = await loadSource(
    'src/ui/cli/commands.ts',
    'src/ui/cli/command.ts',
    'src/ui/selection.ts',
  );
  const described = async (name) => {
    const command = await loadCommand(name);
    const options = Object.entries(command.options);
    const own = Object.fromEntries(options.filter((option) => !isFilter(option)));
    return { ...command, name, aliases: aliasesOf(name), options: own, takesFilters: options.some(isFilter) };
  };
  const groups = Object.entries(GROUPS).map(async ([title, commands]) => ({
    title,
    commands: await Promise.all(Object.keys(commands).map(described)),
  }));
  return { groups: await Promise.all(groups), filters: FILTERS, globalOptions: GLOBAL_OPTIONS, selectors: SELECTORS };
}
