import { once } from 'node:events';
import { UsageError } from '../../../model/errors.ts';
import { serveMcp } from '../../mcp/server.ts';
import { Arguments } from '../arguments.ts';
import type { Run } from '../definitions/index.ts';
import { findOne } from '../one-session.ts';
import { warn } from '../output.ts';
import { parseSelection } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  if (args.words.length > 0) throw new UsageError('mcp takes no arguments: see "agentps mcp --help"');
  if (process.stdin.isTTY) warn('this is for an agent to start: "agentps mcp --help" shows how. Ctrl-D ends it');
  serveMcp({
    workspace,
    selectionOf: (filters) => parseSelection(new Arguments([], filters), workspace),
    rowOf: async (selector) => (await findOne([selector], workspace)).row,
  });
  await once(process.stdin, 'end');
  return 0;
};
