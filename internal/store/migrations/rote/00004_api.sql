-- +goose Up
ALTER TABLE workspaces ADD COLUMN updated_at INTEGER NOT NULL DEFAULT 0;

-- What Browser Use's API shows of a session or a browser. It has the task and its output, and no secret.
CREATE TABLE sessions (
    id         TEXT PRIMARY KEY,
    project    TEXT NOT NULL,
    kind       TEXT NOT NULL CHECK (kind IN ('agent', 'browser')),
    live       INTEGER NOT NULL,
    body       TEXT NOT NULL,
    messages   TEXT NOT NULL,
    updated_at INTEGER NOT NULL
);
CREATE INDEX sessions_by_project ON sessions (project, kind);
CREATE INDEX sessions_by_time ON sessions (updated_at);

CREATE TABLE profiles (
    id         TEXT PRIMARY KEY,
    project    TEXT NOT NULL,
    file       TEXT NOT NULL, -- the profile's name for the command
    name       TEXT NOT NULL,
    user_id    TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    used_at    INTEGER NOT NULL,
    UNIQUE (project, file)
);

CREATE TABLE signing_key (
    one   INTEGER PRIMARY KEY CHECK (one = 1),
    value TEXT NOT NULL
);
