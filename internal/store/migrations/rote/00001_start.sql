-- +goose Up
CREATE TABLE workspaces (
    id         TEXT PRIMARY KEY,
    project    TEXT NOT NULL,
    name       TEXT NOT NULL,
    created_at INTEGER NOT NULL -- all times are Unix milliseconds
);
CREATE INDEX workspaces_by_name ON workspaces (project, name);

-- A run keeps its script's name, never its task's values or its output.
CREATE TABLE runs (
    id            TEXT PRIMARY KEY,
    workspace_id  TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    script        TEXT NOT NULL,
    status        TEXT NOT NULL CHECK (status IN ('running', 'ok', 'failed')),
    cache         TEXT NOT NULL DEFAULT '',
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cost_usd      REAL, -- NULL if the model's price is unknown
    started_at    INTEGER NOT NULL,
    ended_at      INTEGER
);
CREATE INDEX runs_by_script ON runs (workspace_id, script);

-- The journal. A row is on disk before its write can reach the site.
CREATE TABLE writes (
    id         INTEGER PRIMARY KEY,
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    step       TEXT NOT NULL,
    started_at INTEGER NOT NULL
);
CREATE INDEX writes_by_run ON writes (run_id);
