import type { Workspace } from '../../../config/workspace.ts';
import { UsageError } from '../../../model/errors.ts';
import { oneLine } from '../../../model/text.ts';
import type { Arguments } from '../arguments.ts';
import { candidatesFor, FILES } from '../completion/candidates.ts';
import { SCRIPTS } from '../completion/scripts.ts';
import type { Definition } from '../definitions/index.ts';
import { print } from '../output.ts';

/** Ids come from stores, and a shell puts a candidate on the command line as it is. */
const PLAIN_WORD = /^[\p{L}\p{N}_.,:=@+-]+$/u;

/** The scripts call back with the words typed so far: `agentps completion bash -- show 3f`. */
export async function complete(
  args: Arguments,
  workspace: Workspace,
  commands: readonly Definition[],
): Promise<number> {
  const [shell = '', ...typed] = args.words;
  const script = SCRIPTS.get(shell);
  if (script === undefined) throw new UsageError(`give a shell: ${[...SCRIPTS.keys()].join(', ')}`);
  if (typed.length === 0) {
    print([script.trim()]);
    return 0;
  }
  const candidates = await candidatesFor(typed, commands, workspace);
  if (candidates === FILES) print([FILES]);
  else print(candidates.flatMap(({ word, about = '' }) => (PLAIN_WORD.test(word) ? `${word}\t${oneLine(about)}` : [])));
  return 0;
}
