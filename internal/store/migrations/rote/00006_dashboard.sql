-- +goose Up
ALTER TABLE runs ADD COLUMN session TEXT NOT NULL DEFAULT ''; -- of an API, which has the task and the output

-- It has all that is added up, so that no run's steps are read for that.
DROP INDEX runs_by_script;
CREATE INDEX runs_by_script ON runs (workspace_id, script, status, cache, started_at, ended_at, cost_usd, input_tokens, output_tokens);

-- What it last took to learn a script. Its reruns' savings are reckoned from that, also when that run has been pruned.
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
