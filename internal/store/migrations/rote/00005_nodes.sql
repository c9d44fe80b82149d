-- +goose Up
-- A node is a process. It holds a lock of its name for as long as it lives.
ALTER TABLE runs ADD COLUMN node TEXT NOT NULL DEFAULT 'gone';
ALTER TABLE runs ADD COLUMN has_files INTEGER NOT NULL DEFAULT 1;
CREATE INDEX runs_under_way ON runs (node) WHERE status = 'running';

ALTER TABLE sessions ADD COLUMN node TEXT NOT NULL DEFAULT 'gone'; -- '' while its task waits for one
ALTER TABLE sessions ADD COLUMN address TEXT NOT NULL DEFAULT '';  -- where other nodes reach that one
ALTER TABLE sessions ADD COLUMN turn TEXT NOT NULL DEFAULT '';     -- new for each holder, and needed for every change
ALTER TABLE sessions ADD COLUMN wrote TEXT NOT NULL DEFAULT '';    -- the writes that its task has begun
ALTER TABLE sessions ADD COLUMN sealed BLOB;                       -- the encrypted request, while it can be run again
CREATE INDEX sessions_under_way ON sessions (node) WHERE live = 1;

CREATE TABLE cluster_key (
    one    INTEGER PRIMARY KEY CHECK (one = 1),
    digest TEXT NOT NULL
);
