-- What a project's people look at. An empty text narrows nothing.

-- name: view_runs
-- SQLite reads a CROSS JOIN's first table first, and so can stop at the limit with no sorting.
SELECT runs.id, name, script, status, cache, error, input_tokens, output_tokens, cost_usd, started_at, coalesce(ended_at, 0),
    workspace_id, runs.rowid
FROM runs CROSS JOIN workspaces
WHERE workspaces.id = workspace_id AND project = ?1 AND runs.rowid < ?2
    AND ?3 IN ('', status) AND ?4 IN ('', cache) AND ?5 IN ('', workspace_id) AND ?6 IN ('', script)
    AND (?7 = '' OR strpos(runs.id, ?7) = 1 OR strpos(lower(error), lower(?7)) > 0)
ORDER BY runs.rowid DESC LIMIT ?8;

-- name: view_run
SELECT runs.id, name, script, status, cache, error, input_tokens, output_tokens, cost_usd, started_at, coalesce(ended_at, 0),
    workspace_id, runs.rowid, steps, has_files, session
FROM runs JOIN workspaces ON workspaces.id = workspace_id WHERE project = ? AND runs.id = ?;

-- name: view_tallies
SELECT (started_at - ?2) / ?3, status, cache, stopped, count(*),
    sum(greatest(coalesce(learning_ms - (ended_at - started_at), 0), 0)),
    sum(greatest(coalesce(learning_tokens - input_tokens - output_tokens, 0), 0)),
    sum(greatest(coalesce(learning_usd - cost_usd, 0), 0))
FROM runs
WHERE workspace_id IN (SELECT id FROM workspaces WHERE project = ?1) AND started_at + 0 >= ?2 AND status <> 'running'
GROUP BY 1, 2, 3, 4;

-- name: view_scripts
SELECT workspace_id, name, script, number, content, reason, v.created_at, coalesce(count, 0), coalesce(last_at, 0)
FROM versions AS v JOIN workspaces ON workspaces.id = workspace_id LEFT JOIN setbacks USING (workspace_id, script)
WHERE project = ? AND number = (SELECT max(number) FROM versions WHERE workspace_id = v.workspace_id AND script = v.script)
ORDER BY v.created_at DESC, script;

-- name: view_script_runs
SELECT workspace_id, script, status, cache, count(*), max(started_at) FROM runs
WHERE workspace_id IN (SELECT id FROM workspaces WHERE project = ?) AND stopped = 0 GROUP BY workspace_id, script, status, cache;

-- name: view_entries
SELECT * FROM entries
WHERE project = ?1 AND expires_at NOT BETWEEN 1 AND ?2 AND ?3 IN ('', method) AND (?4 = '' OR strpos(lower(instruction || ' ' || route), lower(?4)) > 0)
ORDER BY used_at DESC, id LIMIT ?5 OFFSET ?6;

-- name: view_entry_sums
SELECT count(*), coalesce(sum(hits), 0), coalesce(sum(hits * (input_tokens + output_tokens)), 0) FROM entries
WHERE project = ?1 AND expires_at NOT BETWEEN 1 AND ?2;
