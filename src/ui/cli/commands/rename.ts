// `rename`: gives a session a name of the user's own.

import { rename } from '../../../actions/rename.ts';
import { UsageError } from '../../../model/errors.ts';
import { printable, toTitle } from '../../../model/text.ts';
import { nameOf } from '../../../model/view.ts';
import { sessionJson } from '../../../view/json.ts';
import { defineCommand, theSession } from '../command.ts';
import { print, printJson } from '../output.ts';

export default defineCommand({
  words: '<id> <name>',
  describe: 'Give a session a name of your own',
  options: {},
  examples: [
    ['agentps rename 3f9c "Login bug"', 'Name it'],
    ['agentps rename 3f9c ""', 'Give it its own title back'],
  ],
  async run(call) {
    const [id, ...words] = call.words;
    if (id === undefined || words.length === 0) throw new UsageError('give an id and a name, or "" to reset the name');
    const session = await rename(
      call.workspace,
      await theSession({ ...call, words: [id] }, { changes: true }),
      words.join(' '),
    );
    const result = toTitle(words.join(' ')) ? `is now "${session.title}"` : 'has its own title again';
    if (call.options.json) printJson(sessionJson(session));
    else print([printable(`${nameOf(session)} ${result}.`)]);
    return 0;
  },
});
