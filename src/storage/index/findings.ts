// Turns a transcript's events into what the index keeps of them.

import { type Deed, Deeds, type Intent } from '../../model/deeds.ts';
import type { Event, Message, Usage } from '../../model/event.ts';
import { plainModel } from '../../model/models.ts';
import { abridge, cleanText } from '../../model/text.ts';
import { hashOf, type Request, requestOf } from './request.ts';
import { TEXT_KINDS, type TextKind, weightOf } from './schema.ts';
import { toIndexed } from './words.ts';

export interface Turn {
  turn: number;
  time: number | null;
  /** Of its prompt, among the texts of this reading. */
  place: number;
  words: number;
}

/** It is plain data, since it passes between threads. */
export interface Findings {
  began?: number;
  version: string | null;
  replies: number;
  texts: [kind: number, text: string][];
  requests: Request[];
  bills: Map<string, { usd: number; weight: number }>;
  /** The latest reading of each quota, as JSON. */
  quotas: Map<string, string>;
  unknown: Map<string, { kind: string; version: string | null; count: number; fields: Set<string> }>;
  turns: Turn[];
  /** By turn, its first request in this reading. */
  firstRequests: Map<number, Request>;
  /** Each withdraws so many of the turns that stand, up to that one. */
  rewinds: { turn: number; prompts: number }[];
  deeds: Deed[];
}

/** What a reading takes over from the one before. */
export interface Carried {
  version: string | null;
  prompts: number;
  pending: Intent[];
}

export interface Subject {
  handler: string;
  cwd: string | null;
  /** `figures` are the requests and the quotas. `deeds` adds the turns, writes and commits, and `all` the texts. */
  keeps: 'figures' | 'deeds' | 'all';
}

/** Of a failure, the start says what ran and the end what went wrong. */
const FAILURE_PIECE = 300;
/** A name that no program would give a kind or a field may be somebody's text. */
const KIND = /^[\w$][\w$./:-]{0,79}$/;
const FIELD = /^[A-Za-z_$][\w$]{0,39}(\.[A-Za-z_$][\w$]{0,39})?$/;
/** This much of a prompt tells it from others. */
const HASHED = 1000;
const MOST_KINDS = 50;
const MOST_FIELDS = 60;

export class Finder {
  readonly found: Findings;
  readonly deeds: Deeds;

  constructor(
    private readonly subject: Subject,
    { version, prompts, pending }: Carried,
  ) {
    this.deeds = new Deeds(subject.cwd, prompts, pending);
    this.found = {
      ...{ version, replies: 0, texts: [], requests: [], turns: [], rewinds: [], deeds: this.deeds.done },
      ...{ bills: new Map(), quotas: new Map(), unknown: new Map(), firstRequests: new Map() },
    };
  }

  note(event: Event): void {
    const { found } = this;
    found.began ??= event.type === 'facts' ? event.facts.began : event.time;
    if (event.type === 'usage') this.noteUsage(event);
    else if (event.type === 'bill' && event.costUsd > 0)
      found.bills.set(plainModel(event.model), { usd: event.costUsd, weight: weightOf(event.tokens) });
    else if (event.type === 'limits') found.quotas.set(cleanText(event.quota ?? ''), JSON.stringify(event));
    else if (this.subject.keeps !== 'figures') this.noteStep(event);
  }

  private noteUsage(usage: Usage): void {
    const { requests, firstRequests } = this.found;
    const request = requestOf(usage, this.subject.handler);
    if (requests.at(-1)?.[0] === request[0]) requests.pop();
    requests.push(request);
    if (!firstRequests.has(this.deeds.turn)) firstRequests.set(this.deeds.turn, request);
  }

  private noteStep(event: Event): void {
    const { found, deeds } = this;
    const known = deeds.done.length;
    deeds.note(event);
    if (event.type === 'prompt') this.notePrompt(event);
    else if (event.type === 'reply') {
      found.replies++;
      this.addText('reply', event.text);
    } else if (event.type === 'tool')
      this.addText('tool', [event.subject ?? '', ...(event.paths ?? [])].join('\n').trim());
    else if (event.type === 'result' && event.failed) this.addText('failure', event.text, 2 * FAILURE_PIECE);
    else if (event.type === 'rewind') found.rewinds.push({ turn: deeds.turn, prompts: event.prompts });
    else if (event.type === 'facts' && event.facts.version) found.version = cleanText(event.facts.version);
    else if (event.type === 'unknown') this.noteUnknown(event.kind, event.fields);
    for (const { hash, subject } of deeds.done[known]?.commits ?? [])
      this.addText('commit', `${hash ?? ''} ${subject}`.trim());
  }

  private notePrompt({ time, text }: Message): void {
    const { turns, texts } = this.found;
    turns.push({
      turn: this.deeds.turn,
      time: time ?? null,
      place: texts.length,
      words: hashOf(text.slice(0, HASHED)),
    });
    this.addText('prompt', text);
  }

  private addText(kind: TextKind, text: string, longest = Infinity): void {
    const clean = text && this.subject.keeps === 'all' ? abridge(cleanText(text), longest) : '';
    if (clean) this.found.texts.push([TEXT_KINDS.indexOf(kind), toIndexed(clean)]);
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
