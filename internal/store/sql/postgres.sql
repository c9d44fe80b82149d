-- Queries for PostgreSQL alone.

-- name: put_entry
INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET
    (project, key, family, method, instruction, route, body, taught, agreed, input_tokens, output_tokens, hits, last_miss, written_at,
    used_at, expires_at) = ($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17);

-- name: drop_entries
DELETE FROM entries WHERE id = ANY (ARRAY(SELECT json_array_elements_text(?1::text::json))) OR expires_at BETWEEN 1 AND ?2;

-- name: bound_key
DELETE FROM entries WHERE id IN (SELECT id FROM entries WHERE key = ?1 AND id <> ?2 ORDER BY taught DESC, used_at DESC OFFSET ?3 - 1);

-- name: bound_project
DELETE FROM entries WHERE id = ANY (ARRAY(
    SELECT id FROM entries WHERE project = ?1 AND id <> ?2 ORDER BY taught DESC, used_at DESC OFFSET ?3 - 1
));

-- name: lock_transaction
SELECT pg_advisory_xact_lock(hashtextextended(?, 1));

-- name: try_lock
SELECT pg_try_advisory_lock(hashtextextended(?, 0));

-- name: unlock
SELECT pg_advisory_unlock(hashtextextended(?, 0));

-- name: free_locks
SELECT name FROM json_array_elements_text(?::text::json) AS name WHERE pg_try_advisory_xact_lock_shared(hashtextextended(name, 0));

-- name: end_when_silent
SET idle_session_timeout = '15s';

-- name: wait_for_copy
SET LOCAL idle_in_transaction_session_timeout = '1h';
