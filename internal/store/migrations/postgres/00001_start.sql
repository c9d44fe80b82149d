-- +goose Up
-- The tables of rote.db and cache.db, whose migrations describe them. As there, a truth value is 0 or 1, and rowid counts rows
-- in their order.
CREATE TABLE workspaces (
    id         TEXT PRIMARY KEY,
    project    TEXT NOT NULL,
    name       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL DEFAULT 0,
    rowid      BIGINT GENERATED ALWAYS AS IDENTITY
);
CREATE INDEX workspaces_by_name ON workspaces (project, name);

CREATE TABLE runs (
    id              TEXT PRIMARY KEY,
    workspace_id    TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    script          TEXT NOT NULL,
    status          TEXT NOT NULL CHECK (status IN ('running', 'ok', 'failed')),
    cache           TEXT NOT NULL DEFAULT '',
    input_tokens    BIGINT NOT NULL DEFAULT 0,
    output_tokens   BIGINT NOT NULL DEFAULT 0,
    cost_usd        DOUBLE PRECISION,
    started_at      BIGINT NOT NULL,
    ended_at        BIGINT,
    error           TEXT NOT NULL DEFAULT '',
    steps           TEXT NOT NULL DEFAULT '[]',
    node            TEXT NOT NULL,
    has_files       INTEGER NOT NULL,
    session         TEXT NOT NULL,
    stopped         INTEGER NOT NULL DEFAULT 0,
    learning_ms     BIGINT,
    learning_tokens BIGINT,
    learning_usd    DOUBLE PRECISION,
    rowid           BIGINT GENERATED ALWAYS AS IDENTITY UNIQUE
);
CREATE INDEX runs_by_script ON runs (workspace_id, script);
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_under_way ON runs (node) WHERE status = 'running';

CREATE TABLE writes (
    id         BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    step       TEXT NOT NULL,
    started_at BIGINT NOT NULL
);
CREATE INDEX writes_by_run ON writes (run_id);

CREATE TABLE keys (
    hash       TEXT PRIMARY KEY,
    project    TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- Here the latest version is the script: the bucket has no file of it.
CREATE TABLE versions (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    script       TEXT NOT NULL,
    number       BIGINT NOT NULL,
    content      BYTEA NOT NULL,
    reason       TEXT NOT NULL,
    restores     BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, script, number)
);

CREATE TABLE setbacks (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    script       TEXT NOT NULL,
    count        BIGINT NOT NULL,
    last_at      BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, script)
);

CREATE TABLE learnings (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    script       TEXT NOT NULL,
    duration_ms  BIGINT NOT NULL,
    tokens       BIGINT NOT NULL,
    cost_usd     DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (workspace_id, script)
);

CREATE TABLE sessions (
    id         TEXT PRIMARY KEY,
    project    TEXT NOT NULL,
    kind       TEXT NOT NULL CHECK (kind IN ('agent', 'browser', 'page')),
    live       INTEGER NOT NULL,
    body       TEXT NOT NULL,
    messages   TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    node       TEXT NOT NULL,
    address    TEXT NOT NULL DEFAULT '',
    turn       TEXT NOT NULL DEFAULT '',
    wrote      TEXT NOT NULL DEFAULT '',
    sealed     BYTEA,
    rowid      BIGINT GENERATED ALWAYS AS IDENTITY UNIQUE
);
CREATE INDEX sessions_by_project ON sessions (project, kind, rowid);
CREATE INDEX sessions_by_time ON sessions (updated_at);
CREATE INDEX sessions_under_way ON sessions (node) WHERE live = 1;

CREATE TABLE profiles (
    id         TEXT PRIMARY KEY,
    project    TEXT NOT NULL,
    file       TEXT NOT NULL,
    name       TEXT NOT NULL,
    user_id    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL,
    rowid      BIGINT GENERATED ALWAYS AS IDENTITY,
    UNIQUE (project, file)
);

CREATE TABLE signing_key (
    one   INTEGER PRIMARY KEY CHECK (one = 1),
    value TEXT NOT NULL
);

CREATE TABLE cluster_key (
    one    INTEGER PRIMARY KEY CHECK (one = 1),
    digest TEXT NOT NULL
);

CREATE TABLE entries (
    id            TEXT PRIMARY KEY,
    project       TEXT NOT NULL,
    key           TEXT NOT NULL,
    family        TEXT NOT NULL,
    method        TEXT NOT NULL,
    instruction   TEXT NOT NULL,
    route         TEXT NOT NULL,
    body          TEXT NOT NULL,
    taught        INTEGER NOT NULL,
    agreed        BIGINT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    hits          BIGINT NOT NULL,
    last_miss     TEXT NOT NULL,
    written_at    BIGINT NOT NULL,
    used_at       BIGINT NOT NULL,
    expires_at    BIGINT NOT NULL
);
CREATE INDEX entries_by_key ON entries (key);
CREATE INDEX entries_by_family ON entries (family, written_at);
CREATE INDEX entries_by_use ON entries (project, taught, used_at);
CREATE INDEX entries_by_expiry ON entries (expires_at);
