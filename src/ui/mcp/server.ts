// Declares the MCP tools, which only read.

import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { LEAST_HANDOFF_BUDGET } from '../../config/config.ts';
import { errorMessage } from '../../model/errors.ts';
import { newQueue } from '../../model/queue.ts';
import { Ambiguous } from '../../model/selection.ts';
import { STATUSES } from '../../model/session.ts';
import type { Reader } from '../../queries/reader.ts';
import { answerBlame, answerContext, answerList, answerLog, answerSearch, boundedText } from './answers.ts';

/** Set by the bundler. */
declare const VERSION: string;

const MOST_SESSIONS = 50;
/** About 15,000 tokens. Claude Code refuses a result of more than 25,000. */
const LARGEST_BUDGET = 60_000;
const CANDIDATES_SHOWN = 10;
const annotations = { readOnlyHint: true, openWorldHint: false };

const FILTER_FIELDS = {
  agent: z.string().optional().describe('Only these agents, such as "claude,codex"'),
  cwd: z.string().optional().describe('Only sessions at or under this directory'),
  since: z.string().optional().describe('Only those used since then: "2h", "30d" or a date'),
};
const limitOf = (usual: number) => z.number().int().min(1).max(MOST_SESSIONS).default(usual);

async function resultOf(answer: () => Promise<string>): Promise<CallToolResult> {
  try {
    return { content: [{ type: 'text', text: await answer() }] };
  } catch (error) {
    const candidates = error instanceof Ambiguous ? error.candidates.slice(0, CANDIDATES_SHOWN) : [];
    const lines = [errorMessage(error), ...candidates.map(({ agent, id }) => `${agent}:${id}`)];
    return { isError: true, content: [{ type: 'text', text: lines.map(boundedText).join('\n') }] };
  }
}

function createServer(reader: Reader): McpServer {
  const server = new McpServer({ name: 'agentps', version: VERSION });
  // Agents call tools side by side, and two searches would each build the index.
  const queue = newQueue();
  const inTurn = (answer: () => Promise<string>): Promise<CallToolResult> => queue(() => resultOf(answer));

  server.registerTool(
    'list_sessions',
    {
      description:
        "List the coding agents' sessions on this machine: the running ones first, then the most recent. " +
        'last_used is in epoch seconds.',
      inputSchema: z.object({
        ...FILTER_FIELDS,
        live: z.boolean().optional().describe('Only running sessions'),
        status: z.enum(STATUSES).optional().describe('Only running sessions with this status'),
        limit: limitOf(20),
      }),
      annotations,
    },
    ({ limit, ...filters }) => inTurn(() => answerList(reader, filters, limit)),
  );
  server.registerTool(
    'search_sessions',
    {
      description:
        'Search what was said and done in the sessions of every coding agent on this machine, best first. ' +
        'Use it when the user refers to earlier work that is not in this conversation.',
      inputSchema: z.object({
        query: z.string().max(1000).describe('Words or starts of words, all needed; "a phrase"; -excluded'),
        ...FILTER_FIELDS,
        limit: limitOf(10),
      }),
      annotations,
    },
    ({ query, limit, ...filters }) => inTurn(() => answerSearch(reader, query, filters, limit)),
  );
  server.registerTool(
    'session_context',
    {
      description:
        "Read one session: its objective, files and commands, and as much of the conversation's end as fits.",
      inputSchema: z.object({
        session: z.string().describe('A session id from list_sessions or search_sessions'),
        budget: z
          .number()
          .int()
          .min(LEAST_HANDOFF_BUDGET)
          .max(LARGEST_BUDGET)
          .default(Math.min(reader.workspace.config.handoffBudget, LARGEST_BUDGET))
          .describe('At most this many characters'),
      }),
      annotations,
    },
    ({ session, budget }) => inTurn(() => answerContext(reader, session, budget)),
  );
  server.registerTool(
    'log',
    {
      description:
        'Tell what the coding agents did, by day and repository: prompts, files, commits and cost. Since yesterday by default.',
      inputSchema: z.object(FILTER_FIELDS),
      annotations,
    },
    (filters) => inTurn(() => answerLog(reader, filters, LARGEST_BUDGET)),
  );
  server.registerTool(
    'blame',
    {
      description:
        'Find the sessions that wrote a file or made a commit, newest first, each with the prompt that led to it.',
      inputSchema: z.object({
        target: z.string().max(4096).describe("A file's path, or a commit's hash"),
        ...FILTER_FIELDS,
        limit: limitOf(10),
      }),
      annotations,
    },
    ({ target, limit, ...filters }) => inTurn(() => answerBlame(reader, target, filters, limit)),
  );
  return server;
}

/** Answers on standard output until standard input ends. */
export function serveMcp(reader: Reader): void {
  serveStdio(() => createServer(reader));
}
