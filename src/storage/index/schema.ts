// The index's tables. It is a cache, which starts afresh when they or the version below change.

import type { Tokens } from '../../model/event.ts';

/** Raise it when the same events come to be indexed differently, as after a change to redaction or to the kit's readers. */
export const INDEX_VERSION = 2;

/** A text's rowid is its transcript, its place there, and its kind. Counting hits then needs no join. */
export const TEXTS_PER_TRANSCRIPT = 2 ** 24;
export const KINDS = 8;
export const ROWIDS_PER_TRANSCRIPT = TEXTS_PER_TRANSCRIPT * KINDS;
/** In the order in which a match is worth showing. */
export const TEXT_KINDS = ['prompt', 'reply', 'commit', 'tool', 'failure'] as const;
export type TextKind = (typeof TEXT_KINDS)[number];

/** Every time zone's midnight falls on such a boundary, so sums over these can be grouped by local day. */
const SLOT = 15 * 60 * 1000;

/** Shares out an agent's bill among its requests. These are the proportions of most price lists. */
export const weightOf = ({ input, output, cacheRead, cacheWrite }: Tokens): number =>
  input + 5 * output + 0.1 * cacheRead + 1.25 * cacheWrite;
export const WEIGHT = '(input + 5 * output + 0.1 * cacheRead + 1.25 * cacheWrite)';

/** A request's share of its session's bill, in a query over `requests AS ours` and `transcripts AS owner`. */
export const BILLED = `(SELECT rate * ${WEIGHT} FROM bills WHERE session = owner.session AND model = plain_model(ours.model))`;

/** The columns of `requests` that a `Request` has, in its order. */
export const REQUEST_COLUMNS =
  'hash, copy, time, model, provider, tier, branch, count, input, output, cacheRead, cacheWrite, cacheWriteHour, recorded';

export const OBJECTS = {
  VIEW: ['counted'],
  TABLE: [
    'texts',
    'turns',
    'writes',
    'commits',
    'totals',
    'requests',
    'bills',
    'quotas',
    'unknown',
    'cursors',
    'transcripts',
    'marks',
  ],
};

export const SCHEMA = `
  CREATE TABLE transcripts (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    session INTEGER NOT NULL,            -- the same for all transcripts of one session
    stamp TEXT,                          -- NULL until it has been read to its end
    began INTEGER,
    account TEXT,                        -- only for one that is gone, whose requests come from the ledger
    away INTEGER NOT NULL DEFAULT 0,     -- its store is not among those in use, so it takes no request from them
    stale INTEGER NOT NULL DEFAULT 0     -- its totals are to be worked out again
  );
  CREATE INDEX stale_transcripts ON transcripts (id) WHERE stale;
  CREATE INDEX gone_transcripts ON transcripts (id) WHERE account IS NOT NULL;

  CREATE TABLE cursors (
    transcript INTEGER PRIMARY KEY REFERENCES transcripts ON DELETE CASCADE,
    revision REAL NOT NULL,              -- tells whether another process has written since we looked
    offset INTEGER NOT NULL,
    fingerprint TEXT,
    state TEXT NOT NULL,
    version TEXT,                        -- of the agent
    pending TEXT NOT NULL,               -- the calls that wait for their results
    texts INTEGER NOT NULL,
    prompts INTEGER NOT NULL,
    replies INTEGER NOT NULL
  );

  CREATE TABLE requests (
    transcript INTEGER REFERENCES transcripts ON DELETE CASCADE,
    hash INTEGER, copy INTEGER, time INTEGER, model TEXT, provider TEXT, tier TEXT, branch TEXT, count INTEGER,
    input INTEGER, output INTEGER, cacheRead INTEGER, cacheWrite INTEGER, cacheWriteHour INTEGER,
    recorded REAL, cost REAL, guess INTEGER,
    PRIMARY KEY (transcript, hash)
  ) WITHOUT ROWID;
  CREATE INDEX requests_by_hash ON requests (hash);

  CREATE TABLE bills (
    transcript INTEGER REFERENCES transcripts ON DELETE CASCADE,
    session INTEGER, model TEXT, rate REAL NOT NULL,
    PRIMARY KEY (session, model)
  ) WITHOUT ROWID;
  CREATE INDEX bills_by_transcript ON bills (transcript);

  CREATE TABLE totals (
    transcript INTEGER REFERENCES transcripts ON DELETE CASCADE,
    model TEXT, first INTEGER, last INTEGER, requests INTEGER,
    input INTEGER, output INTEGER, cacheRead INTEGER, cacheWrite INTEGER, cacheWriteHour INTEGER,
    cost REAL, guess INTEGER, tier TEXT, branch TEXT
  );
  CREATE INDEX totals_by_transcript ON totals (transcript);

  CREATE TABLE quotas (
    transcript INTEGER REFERENCES transcripts ON DELETE CASCADE,
    name TEXT, reading TEXT,
    PRIMARY KEY (transcript, name)
  ) WITHOUT ROWID;

  CREATE TABLE unknown (
    transcript INTEGER REFERENCES transcripts ON DELETE CASCADE,
    kind TEXT, version TEXT, count INTEGER, fields TEXT
  );
  CREATE INDEX unknown_by_transcript ON unknown (transcript);

  CREATE TABLE turns (
    transcript INTEGER REFERENCES transcripts ON DELETE CASCADE,
    turn INTEGER, time INTEGER,
    place INTEGER, words INTEGER,        -- where its prompt is among the texts, and a hash of that
    request INTEGER, copy INTEGER,       -- of its first request
    withdrawn INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (transcript, turn)
  ) WITHOUT ROWID;

  CREATE TABLE writes (transcript INTEGER REFERENCES transcripts ON DELETE CASCADE, turn INTEGER, time INTEGER, path TEXT);
  CREATE INDEX writes_by_transcript ON writes (transcript);

  CREATE TABLE commits (
    transcript INTEGER REFERENCES transcripts ON DELETE CASCADE,
    turn INTEGER, began INTEGER, time INTEGER, hash TEXT, branch TEXT, subject TEXT
  );
  CREATE INDEX commits_by_transcript ON commits (transcript);

  -- Which price list the costs are from, and which state of the ledger the index agrees with.
  CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

  CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2', columnsize = 0);
  INSERT INTO texts (texts, rank) VALUES ('hashsize', 16777216);
`;

/** A request counts once: for a session that is still there, where it is no copy, and else for the oldest that holds it. */
const rankOf = (request: string, transcript: string): string =>
  `(${transcript}.account IS NOT NULL, ${request}.copy, ifnull(${transcript}.began, 0), ${transcript}.key)`;

/** Rows for `totals`, from the counted requests that satisfy a condition. A bill comes before a guess. */
export const sumsWhere = (condition: string): string => `
  SELECT transcript, model, min(time), max(time), sum(count),
    sum(input), sum(output), sum(cacheRead), sum(cacheWrite), sum(cacheWriteHour),
    sum(ifnull(billed, cost)), guess AND billed IS NULL, tier, branch
  FROM (
    SELECT ours.*, iif(guess OR cost IS NULL, ${BILLED}, NULL) AS billed
    FROM requests AS ours JOIN transcripts AS owner ON owner.id = ours.transcript
    WHERE ${condition} AND NOT EXISTS (
      SELECT 1 FROM requests AS theirs JOIN transcripts AS rival ON rival.id = theirs.transcript
      WHERE theirs.hash = ours.hash AND theirs.transcript <> ours.transcript AND NOT rival.away
        AND ${rankOf('theirs', 'rival')} < ${rankOf('ours', 'owner')}))
  GROUP BY transcript, model, tier, branch, time / ${SLOT}, ifnull(billed, cost) IS NULL, guess`;
