// `mcp`: a server through which agents read sessions.

import { once } from 'node:events';
import { directReader } from '../../../queries/reader.ts';
import { defineCommand } from '../command.ts';
import { warn } from '../output.ts';

export default defineCommand({
  describe: 'Let agents list, search and read sessions, as an MCP server',
  options: {},
  examples: [['claude mcp add --scope user agentps -- agentps mcp', 'Add it to Claude Code']],
  async run({ workspace }) {
    if (process.stdin.isTTY) warn('this is for an agent to start: "agentps mcp --help" shows how. Ctrl-D ends it');
    (await import('../../mcp/server.ts')).serveMcp(directReader(workspace));
    await once(process.stdin, 'end');
    return 0;
  },
});
