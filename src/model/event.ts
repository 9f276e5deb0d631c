// The steps of a conversation, the same for every agent. Times are epoch milliseconds.

/** Input is uncached input only, and output includes reasoning. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** What some requests add up to. */
export interface Total {
  requests: number;
  /** Null where the agent records only costs. */
  tokens: Tokens | null;
  /** Of the requests that have a price. Null if none has. */
  cost: number | null;
  unpricedModels: string[];
  /** Those whose price is taken from another model or tier. */
  estimatedModels: string[];
}

export const ACTIVITIES = ['reading', 'writing', 'running', 'searching', 'browsing', 'delegating'] as const;
export type Activity = (typeof ACTIVITIES)[number];

export const ORIGINS = ['terminal', 'headless', 'background', 'desktop', 'editor'] as const;
export type Origin = (typeof ORIGINS)[number];

/** What a transcript says about its session. A later value replaces an earlier one. */
export interface Facts {
  /** A title that is kept outside the store, such as by a desktop app. */
  title?: string;
  version?: string;
  permissionMode?: string;
  origin?: Origin;
  remoteUrl?: string;
  /** When the session was made. A fork's copied records are older than that. */
  began?: number;
}

/** A prompt is what a person typed, and a reply what they were meant to read. Boilerplate is neither. */
export interface Message {
  type: 'prompt' | 'reply';
  time?: number;
  text: string;
}

export interface ToolCall {
  type: 'tool';
  time?: number;
  /** Ties it to its result. Leave it out where results are not recorded: a write counts only once it has a good one. */
  call?: string;
  name: string;
  activity?: Activity;
  /** The command, pattern, address or task that it was given. */
  subject?: string;
  /** The files that it reads or writes, absolute or relative to the session's directory. */
  paths?: string[];
  /** What it changes in them. */
  edits?: Edit[];
}

/** A text and what replaces it, or a patch whose lines begin with `+`, `-` or a space. */
export type Edit = { before: string; after: string } | { patch: string };

export interface ToolResult {
  type: 'result';
  time?: number;
  call?: string;
  text: string;
  failed: boolean;
}

/** A way to serve a request that changes its price. */
export const TIERS = ['fast', 'priority', 'flex', 'batch'] as const;
export type Tier = (typeof TIERS)[number];

/** One request to a model. */
export interface Usage {
  type: 'usage';
  time?: number;
  /** The same in every copy of this request, and in no other request of this agent. */
  request: string;
  /** True where the transcript shows that the request was copied from another session. */
  copy?: boolean;
  /** The one that answered. */
  model?: string;
  /** Who served it, in the agent's word. A server on the user's own machine, such as `ollama`, costs nothing. */
  provider?: string;
  tier?: Tier;
  /** The branch that was checked out then, where each record says. */
  branch?: string;
  /** How many requests this is the sum of, where the agent records only sums. */
  requests?: number;
  /** Null where the agent records a cost and no tokens. */
  tokens: Tokens | null;
  /** How much of `cacheWrite` is kept for an hour, which costs more. */
  cacheWriteHour?: number;
  /** The agent's own figure. It is used where the price list cannot tell. */
  costUsd?: number;
}

/** What the agent says that a session's use of one model has cost so far. It adds no tokens, and only tells a price. */
export interface Bill {
  type: 'bill';
  time?: number;
  model: string;
  tokens: Tokens;
  costUsd: number;
}

export interface QuotaWindow {
  name: string;
  usedPercent: number;
  minutes?: number;
  resets?: number;
}

export type Event =
  | Message
  | ToolCall
  | ToolResult
  | Usage
  | Bill
  | { type: 'compaction'; time?: number }
  /** The last `prompts` prompts, and all that followed them, are withdrawn. They were still billed. */
  | { type: 'rewind'; time?: number; prompts: number }
  /** `quota` names an allowance that is apart from the account's main one. */
  | { type: 'limits'; time?: number; quota?: string; windows: QuotaWindow[] }
  /** A record of a kind that the handler does not know, with the names of its fields. */
  | { type: 'unknown'; time?: number; kind: string; fields: string[] }
  | { type: 'facts'; time?: number; facts: Facts };

export function noTokens(): Tokens {
  return { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
}

export function addTokens(total: Tokens, more: Tokens): Tokens {
  total.input += more.input;
  total.output += more.output;
  total.cacheRead += more.cacheRead;
  total.cacheWrite += more.cacheWrite;
  return total;
}

export function countTokens({ input, output, cacheRead, cacheWrite }: Tokens): number {
  return input + output + cacheRead + cacheWrite;
}
