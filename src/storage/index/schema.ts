// The index's tables. It is a cache, which starts afresh when they, the version below or the price list change.

/** Raise it when the same events come to be indexed differently, as after a change to redaction or to the kit's readers. */
export const INDEX_VERSION = 1;

/** A text's rowid is its transcript, its place there, and its kind. Counting hits then needs no join. */
export const TEXTS_PER_TRANSCRIPT = 2 ** 24;
export const KINDS = 8;
export const ROWIDS_PER_TRANSCRIPT = TEXTS_PER_TRANSCRIPT * KINDS;
/** In the order in which a match is worth showing. */
export const TEXT_KINDS = ['prompt', 'reply', 'tool', 'failure'] as const;
export type TextKind = (typeof TEXT_KINDS)[number];

/** Every time zone's midnight falls on such a boundary, so sums over these can be grouped by local day. */
const SLOT = 15 * 60 * 1000;

export const OBJECTS = {
  VIEW: ['counted'],
  TABLE: ['texts', 'writes', 'totals', 'requests', 'cursors', 'transcripts'],
};

export const SCHEMA = `
  CREATE TABLE transcripts (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    stamp TEXT,                          -- NULL until it has been read to its end
    began INTEGER,
    away INTEGER NOT NULL DEFAULT 0,     -- its store is not among those in use, so it takes no request from them
    stale INTEGER NOT NULL DEFAULT 0     -- its totals are to be worked out again
  );
  CREATE INDEX stale_transcripts ON transcripts (id) WHERE stale;

  CREATE TABLE cursors (
    transcript INTEGER PRIMARY KEY REFERENCES transcripts ON DELETE CASCADE,
    revision REAL NOT NULL,              -- tells whether another process has written since we looked
    offset INTEGER NOT NULL,
    fingerprint TEXT,
    state TEXT NOT NULL,
    texts INTEGER NOT NULL,
    limits TEXT
  );

  CREATE TABLE requests (
    transcript INTEGER REFERENCES transcripts ON DELETE CASCADE,
    hash INTEGER, copy INTEGER, time INTEGER, model TEXT,
    input INTEGER, output INTEGER, cacheRead INTEGER, cacheWrite INTEGER, cacheWriteHour INTEGER, cost REAL,
    PRIMARY KEY (transcript, hash)
  ) WITHOUT ROWID;
  CREATE INDEX requests_by_hash ON requests (hash);

  -- A request counts once: where it is no copy, else for the oldest session that holds it.
  CREATE VIEW counted AS
    SELECT ours.* FROM requests AS ours JOIN transcripts AS owner ON owner.id = ours.transcript
    WHERE NOT EXISTS (
      SELECT 1 FROM requests AS theirs JOIN transcripts AS rival ON rival.id = theirs.transcript
      WHERE theirs.hash = ours.hash AND theirs.transcript <> ours.transcript AND NOT rival.away
        AND (theirs.copy, ifnull(rival.began, 0), rival.key) < (ours.copy, ifnull(owner.began, 0), owner.key));

  CREATE TABLE totals (
    transcript INTEGER REFERENCES transcripts ON DELETE CASCADE,
    model TEXT, first INTEGER, last INTEGER, requests INTEGER,
    input INTEGER, output INTEGER, cacheRead INTEGER, cacheWrite INTEGER, cacheWriteHour INTEGER, cost REAL
  );
  CREATE INDEX totals_by_transcript ON totals (transcript);

  CREATE TABLE writes (transcript INTEGER REFERENCES transcripts ON DELETE CASCADE, call TEXT, path TEXT);
  CREATE INDEX writes_by_call ON writes (transcript, call);

  CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2', columnsize = 0);
  INSERT INTO texts (texts, rank) VALUES ('hashsize', 16777216);
`;

/** Rows for `totals`, from the counted requests that satisfy a condition. */
export const sumsWhere = (condition: string): string => `
  SELECT transcript, model, min(time), max(time), count(*),
    sum(input), sum(output), sum(cacheRead), sum(cacheWrite), sum(cacheWriteHour), sum(cost)
  FROM counted WHERE ${condition} GROUP BY transcript, model, time / ${SLOT}, cost IS NULL`;
