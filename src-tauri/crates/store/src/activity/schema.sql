-- `id` is the time in microseconds, so a span of time is a range of ids.
CREATE TABLE entries (id INTEGER PRIMARY KEY, call INTEGER NOT NULL, searched TEXT NOT NULL, entry TEXT NOT NULL);

CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);

-- The tables below are kept up as entries come and go, so that no page has to count the entries.

CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    digest INTEGER NOT NULL,
    times INTEGER NOT NULL,
    approved INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    last INTEGER NOT NULL,
    abridged INTEGER NOT NULL,
    request TEXT NOT NULL
);
CREATE INDEX calls_by_digest ON calls (digest);
CREATE INDEX calls_skipped_first ON calls (skipped > 0, last);
CREATE INDEX calls_by_approvals ON calls (approved, last) WHERE approved > 0;

-- Every time zone's day starts on a quarter of an hour.
CREATE TABLE quarters (start INTEGER PRIMARY KEY, allowed INTEGER NOT NULL, asked INTEGER NOT NULL, refused INTEGER NOT NULL);

CREATE TABLE sources (kind TEXT, name TEXT, last INTEGER NOT NULL, PRIMARY KEY (kind, name)) WITHOUT ROWID;

CREATE TABLE hits (rule TEXT PRIMARY KEY, count INTEGER NOT NULL, last INTEGER NOT NULL) WITHOUT ROWID;

-- The projects whose entries from version 1 may still hold a secret.
CREATE TABLE unscrubbed (project TEXT PRIMARY KEY) WITHOUT ROWID;
