// Turns a transcript's events into what the index keeps of them.

import { type Event, isWrite, type ToolCall, type ToolResult } from '../../model/event.ts';
import { plainModel } from '../../model/models.ts';
import { absoluteIn } from '../../model/paths.ts';
import { abridge, cleanText } from '../../model/text.ts';
import { type Request, requestOf } from './request.ts';
import { TEXT_KINDS, type TextKind, weightOf } from './schema.ts';
import { toIndexed } from './words.ts';

/** It is plain data, since it passes between threads. */
export interface Findings {
  began?: number;
  version: string | null;
  prompts: number;
  replies: number;
  texts: [kind: number, text: string][];
  requests: Request[];
  bills: Map<string, { usd: number; weight: number }>;
  /** The latest reading of each quota, as JSON. */
  quotas: Map<string, string>;
  unknown: Map<string, { kind: string; version: string | null; count: number; fields: Set<string> }>;
  writes: { awaits: string | null; path: string }[];
  /** The results of calls that an earlier reading saw. */
  results: [call: string, failed: boolean][];
}

export interface Subject {
  handler: string;
  cwd: string | null;
  /** True where only the requests and the quotas are wanted. */
  figuresOnly?: boolean;
}

/** Of a failure, the start says what ran and the end what went wrong. */
const FAILURE_PIECE = 300;
/** A name that no program would give a kind or a field may be somebody's text. */
const KIND = /^[\w$][\w$./:-]{0,79}$/;
const FIELD = /^[A-Za-z_$][\w$]{0,39}(\.[A-Za-z_$][\w$]{0,39})?$/;
const MOST_KINDS = 50;
const MOST_FIELDS = 60;

export class Finder {
  readonly found: Findings;
  /** The writes of each call that has no result yet. */
  private readonly open = new Map<string, Findings['writes']>();

  constructor(
    private readonly subject: Subject,
    version: string | null,
  ) {
    this.found = {
      ...{ version, prompts: 0, replies: 0, texts: [], requests: [], writes: [], results: [] },
      ...{ bills: new Map(), quotas: new Map(), unknown: new Map() },
    };
  }

  note(event: Event): void {
    const { found } = this;
    found.began ??= event.type === 'facts' ? event.facts.began : event.time;
    if (event.type === 'usage') {
      const request = requestOf(event, this.subject.handler);
      if (found.requests.at(-1)?.[0] === request[0]) found.requests.pop();
      found.requests.push(request);
    } else if (event.type === 'bill' && event.costUsd > 0)
      found.bills.set(plainModel(event.model), { usd: event.costUsd, weight: weightOf(event.tokens) });
    else if (event.type === 'limits') found.quotas.set(cleanText(event.quota ?? ''), JSON.stringify(event));
    else if (this.subject.figuresOnly) return;
    else if (event.type === 'prompt' || event.type === 'reply') {
      found[event.type === 'prompt' ? 'prompts' : 'replies']++;
      this.addText(event.type, cleanText(event.text));
    } else if (event.type === 'tool') this.noteCall(event);
    else if (event.type === 'result') this.noteResult(event);
    else if (event.type === 'facts' && event.facts.version) found.version = cleanText(event.facts.version);
    else if (event.type === 'unknown') this.noteUnknown(event.kind, event.fields);
  }

  private addText(kind: TextKind, text: string): void {
    if (text) this.found.texts.push([TEXT_KINDS.indexOf(kind), toIndexed(text)]);
  }

  private noteCall(event: ToolCall): void {
    const { subject = '', paths = [], call = null } = event;
    this.addText('tool', cleanText([subject, ...paths].join('\n').trim()));
    const written = isWrite(event) ? paths : [];
    const writes = written.map((path) => ({ awaits: call, path: cleanText(absoluteIn(this.subject.cwd, path)) }));
    this.found.writes.push(...writes);
    // An agent may record a call again as it proceeds.
    if (call !== null) this.open.set(call, [...(this.open.get(call) ?? []), ...writes]);
  }

  private noteResult({ call, text, failed }: ToolResult): void {
    if (failed) this.addText('failure', abridge(cleanText(text), 2 * FAILURE_PIECE));
    if (!call) return;
    const writes = this.open.get(call);
    this.open.delete(call);
    if (!writes) this.found.results.push([call, failed]);
    else if (!failed) for (const write of writes) write.awaits = null;
    else if (writes.length > 0) this.found.writes = this.found.writes.filter((write) => !writes.includes(write));
  }

  private noteUnknown(given: string, fields: readonly string[]): void {
    const { unknown, version } = this.found;
    const isNew = !unknown.has(`${given} ${version}`);
    const kind =
      KIND.test(given) && cleanText(given) === given && !(isNew && unknown.size >= MOST_KINDS) ? given : 'other';
    const entry = unknown.get(`${kind} ${version}`) ?? { kind, version, count: 0, fields: new Set() };
    unknown.set(`${kind} ${version}`, entry);
    entry.count++;
    for (const field of fields) if (entry.fields.size < MOST_FIELDS && FIELD.test(field)) entry.fields.add(field);
  }
}
