-- name: add_workspace
INSERT INTO workspaces (id, project, name, created_at)
SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS (SELECT 1 FROM workspaces WHERE project = ?2 AND name = ?3);

-- name: workspace_by_name
SELECT id FROM workspaces WHERE project = ? AND name = ? ORDER BY created_at LIMIT 1;

-- name: begin_run
INSERT INTO runs (id, workspace_id, script, status, started_at) VALUES (?, ?, ?, 'running', ?);

-- name: end_run
UPDATE runs SET status = ?, cache = ?, input_tokens = ?, output_tokens = ?, cost_usd = ?, ended_at = ? WHERE id = ?;

-- name: journal
INSERT INTO writes (run_id, step, started_at) VALUES (?, ?, ?);

-- name: hits_by_script
SELECT script, count(*) FROM runs WHERE workspace_id = ? AND cache = 'HIT' AND status = 'ok' GROUP BY script;
