// `completion`: the scripts for shells, and the candidates that they ask for.

import { UsageError } from '../../../model/errors.ts';
import { oneLine } from '../../../model/text.ts';
import { defineCommand } from '../command.ts';
import { completionsFor, FILES } from '../completion/candidates.ts';
import { SCRIPTS } from '../completion/scripts.ts';
import { print } from '../output.ts';

/** Ids come from stores, and a shell puts a candidate on the command line as it is. */
const PLAIN_WORD = /^[\p{L}\p{N}_.,:=@+-]+$/u;

export default defineCommand({
  words: '<bash|zsh|fish>',
  describe: 'Print the script that makes a shell complete agentps',
  options: {},
  examples: [
    ['eval "$(agentps completion bash)"', 'In ~/.bashrc, and likewise in ~/.zshrc'],
    ['agentps completion fish | source', "In fish's config.fish"],
  ],
  // The scripts call back with the words typed so far: `agentps completion bash -- show 3f`.
  async run({ words: [shell = '', ...typed], reader, commands }) {
    const script = SCRIPTS.get(shell);
    if (script === undefined) throw new UsageError(`give a shell: ${[...SCRIPTS.keys()].join(', ')}`);
    if (typed.length === 0) print([script.trim()]);
    else {
      const found = await completionsFor(typed, await commands(), reader);
      print(
        found === FILES
          ? [FILES]
          : found.flatMap(({ word, about = '' }) => (PLAIN_WORD.test(word) ? `${word}\t${oneLine(about)}` : [])),
      );
    }
    return 0;
  },
});
