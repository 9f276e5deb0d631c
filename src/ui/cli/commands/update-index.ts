// `index`: brings the index up to date ahead of time.

import { updateIndex } from '../../../actions/update-index.ts';
import type { Workspace } from '../../../config/workspace.ts';
import { UsageError } from '../../../model/errors.ts';
import { plural } from '../../../model/text.ts';
import { flag, oneOf, text } from '../../options.ts';
import { defineCommand } from '../command.ts';
import { finish, indexingProgress, print, printJson } from '../output.ts';

const fetchingNames = ({ instances }: Workspace): string[] =>
  instances.flatMap(({ name, handler }) => (handler.fetches ? name : []));

export default defineCommand({
  describe: 'Bring the search and usage index up to date',
  options: {
    rebuild: flag('Read every transcript again'),
    fetch: { ...text('AGENT', "First download what has changed on this agent's server"), offers: fetchingNames },
  },
  examples: [['agentps index', 'Do now what the next search would']],
  async run({ options: { json, rebuild, fetch }, workspace }) {
    const fetchFrom = workspace.instances.find(({ name }) => name === fetch);
    if (fetch && !fetchFrom) oneOf('fetch', fetch, fetchingNames(workspace));
    if (fetchFrom?.enabled === false)
      throw new UsageError(`${fetch} is turned off: remove it from [agents] in ${workspace.config.path}`);
    const answer = await updateIndex(workspace, { rebuild, fetchFrom, progress: indexingProgress() });
    const { sessions, read, fetched } = answer.value;
    const status = finish(answer, json);
    if (json) printJson({ ...answer.value, complete: status === 0 });
    else
      print([
        ...(fetched === null ? [] : [`Fetched ${plural(fetched, 'new or changed conversation')}.`]),
        `The index holds ${plural(sessions, 'session')}. Read ${plural(read, 'new or changed transcript')}.`,
      ]);
    return status;
  },
});
