-- +goose Up
ALTER TABLE runs ADD COLUMN session TEXT NOT NULL DEFAULT ''; -- of an API, which has the task and the output
ALTER TABLE runs ADD COLUMN stopped INTEGER NOT NULL DEFAULT 0; -- it failed because its caller gave it up

-- What the agent last took for a script's template. Each run keeps a copy, from which its savings are reckoned.
CREATE TABLE learnings (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    script       TEXT NOT NULL,
    duration_ms  INTEGER NOT NULL,
    tokens       INTEGER NOT NULL,
    cost_usd     REAL NOT NULL,
    PRIMARY KEY (workspace_id, script)
);
INSERT OR REPLACE INTO learnings
SELECT workspace_id, script, ended_at - started_at, input_tokens + output_tokens, coalesce(cost_usd, 0) FROM runs
WHERE cache = 'MISS' AND status = 'ok' ORDER BY rowid;

ALTER TABLE runs ADD COLUMN learning_ms INTEGER;
ALTER TABLE runs ADD COLUMN learning_tokens INTEGER;
ALTER TABLE runs ADD COLUMN learning_usd REAL;
UPDATE runs SET (learning_ms, learning_tokens, learning_usd) =
    (SELECT duration_ms, tokens, l.cost_usd FROM learnings AS l WHERE l.workspace_id = runs.workspace_id AND l.script = runs.script);

-- It has all that is added up, so that no run's steps are read for that.
DROP INDEX runs_by_script;
CREATE INDEX runs_by_script ON runs (
    workspace_id, script, status, cache, stopped, started_at, ended_at, cost_usd, input_tokens, output_tokens,
    learning_ms, learning_tokens, learning_usd
);
