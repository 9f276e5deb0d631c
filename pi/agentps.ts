// The one door to the agentps command. It is given argv, never a shell line.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { ExtensionAPI } from '@earendil-works/pi-coding-agent';

/** The least that `agentps handoff --budget` takes. */
export const LEAST_BUDGET = 500;

/** The keys of a row that are used here. */
export interface Session {
  agent: string;
  session: string;
  title: string | null;
  cwd: string | null;
  last_used: number | null;
  status: string | null;
  snippets?: string[];
}

export interface Handoff {
  agent: string;
  session: string;
  estimated_tokens: number;
  document: string;
}

export interface Found {
  sessions: Session[];
  /** Why some may be missing. */
  warning?: string;
}

/** `pi install` puts no command on PATH. One that is there comes first, as its SQLite was built for its own Node. */
export const COMMAND = process.env.PATH?.split(':').some((directory) => existsSync(`${directory}/agentps`))
  ? 'agentps'
  : fileURLToPath(new URL('../bin/agentps.cjs', import.meta.url));

export const selectorOf = ({ agent, session }: Pick<Session, 'agent' | 'session'>): string => `${agent}:${session}`;

/** agentps cleans titles and conversations, but gives ids and paths as they are. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '?');

export class Agentps {
  constructor(
    private readonly pi: ExtensionAPI,
    private readonly signal?: AbortSignal,
  ) {}

  /** An answer may come with a complaint, when one store of several could not be read. */
  private async run(options: string[], words: string[]): Promise<{ stdout: string; complaint?: string }> {
    const { stdout, stderr, code } = await this.pi.exec(COMMAND, [...options, '--', ...words], { signal: this.signal });
    const complaint = code === 0 ? undefined : stderr.trim() || `${COMMAND} ended with status ${code}`;
    if (complaint && !stdout) throw new Error(complaint);
    return { stdout, complaint };
  }

  /** The newest sessions, or with a query the best. */
  async find(query: string, limit: number | 'all'): Promise<Found> {
    const options = [query ? 'search' : 'list', '--json', `--limit=${limit}`];
    const { stdout, complaint } = await this.run(options, query ? [query] : []);
    const rows: Session[] = JSON.parse(stdout);
    // A row without a last use is an agent that has recorded nothing yet.
    return { sessions: rows.filter(({ last_used }) => last_used !== null), warning: complaint };
  }

  async handoff(selector: string, budget = this.contextChars()): Promise<Handoff> {
    const options = ['handoff', '--json', ...(budget === undefined ? [] : [`--budget=${budget}`])];
    return JSON.parse((await this.run(options, [selector])).stdout);
  }

  contextChars(): number | undefined {
    const chars = this.pi.getSettings().sessionHub?.contextChars;
    if (chars === undefined || (typeof chars === 'number' && chars >= LEAST_BUDGET)) return chars && Math.floor(chars);
    throw new Error(`sessionHub.contextChars in pi's settings must be a number, ${LEAST_BUDGET} or more`);
  }

  async transcript(selector: string): Promise<string> {
    return (await this.run(['show', '--transcript'], [selector])).stdout;
  }

  async resumeCommand(selector: string): Promise<string> {
    return (await this.run(['resume', '--print'], [selector])).stdout.trim();
  }
}
