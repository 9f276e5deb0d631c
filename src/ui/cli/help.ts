import yargs, { type Argv } from 'yargs';
import { COMMANDS, type Definition, FILTER_OPTIONS, GLOBAL_OPTIONS, type Options } from './definitions/index.ts';
import { windowOf } from './output.ts';

const WIDEST = 100;

function declare(help: Argv, options: Options, group: string): void {
  for (const [name, { describe, value, alias }] of Object.entries(options))
    help.option(name, { alias, group, boolean: !value, describe: value ? `${value}: ${describe}` : describe });
}

export function helpFor(command: Definition | null): Promise<string> {
  const help = yargs()
    .scriptName('agentps')
    .locale('en')
    .help(false)
    .version(false)
    .wrap(Math.min(WIDEST, windowOf(process.stdout)?.columns ?? WIDEST))
    .usageConfiguration({ 'hide-types': true });
  if (command) {
    help.usage(`agentps ${command.name} ${command.words ?? ''}\n\n${command.describe}.`);
    declare(help, command.options, 'Options:');
    if (command.takesFilters) declare(help, FILTER_OPTIONS, 'Filters:');
    for (const [line, effect] of command.examples) help.example(line, effect);
  } else {
    help.usage('agentps <command>\n\nps for coding agents. Alone it opens top; in a pipe, or with options, it lists.');
    for (const { name, words = '', describe } of COMMANDS) help.command(`${name} ${words}`, describe);
  }
  declare(help, GLOBAL_OPTIONS, 'Global options:');
  if (!command || command.words?.includes('selector'))
    help.epilogue('A selector is a session id or its prefix, INSTANCE:ID, pid:N, or a path such as "."');
  return help.getHelp();
}
