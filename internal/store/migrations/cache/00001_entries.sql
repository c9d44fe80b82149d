-- +goose Up
CREATE TABLE entries (
    id            TEXT PRIMARY KEY,
    project       TEXT NOT NULL,
    key           TEXT NOT NULL,
    family        TEXT NOT NULL, -- the key without the path's own words and the query
    method        TEXT NOT NULL,
    instruction   TEXT NOT NULL, -- with slots
    route         TEXT NOT NULL, -- with slots, and without the query
    body          TEXT NOT NULL, -- JSON
    taught        INTEGER NOT NULL,
    agreed        INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    hits          INTEGER NOT NULL,
    last_miss     TEXT NOT NULL,
    written_at    INTEGER NOT NULL, -- all times are Unix milliseconds
    used_at       INTEGER NOT NULL,
    expires_at    INTEGER NOT NULL  -- 0 is never
);
CREATE INDEX entries_by_key ON entries (key);
CREATE INDEX entries_by_family ON entries (family, written_at);
CREATE INDEX entries_by_use ON entries (project, taught, used_at);
CREATE INDEX entries_by_expiry ON entries (expires_at);
