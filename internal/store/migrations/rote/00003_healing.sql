-- +goose Up
-- In these two, names stand in the place of values and secrets.
ALTER TABLE runs ADD COLUMN error TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN steps TEXT NOT NULL DEFAULT '[]';
CREATE INDEX runs_by_time ON runs (started_at);

CREATE TABLE versions (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    script       TEXT NOT NULL,
    number       INTEGER NOT NULL,
    content      BLOB NOT NULL,
    reason       TEXT NOT NULL,
    restores     INTEGER NOT NULL, -- the version that a rollback brought back, or 0
    created_at   INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, script, number)
);

-- Tries in a row, by a model, that gave the script no new version.
CREATE TABLE setbacks (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    script       TEXT NOT NULL,
    count        INTEGER NOT NULL,
    last_at      INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, script)
);
