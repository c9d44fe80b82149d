-- Queries for SQLite alone.

-- name: put_entry
INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: drop_entries
DELETE FROM entries WHERE id IN (SELECT value FROM json_each(?1)) OR expires_at BETWEEN 1 AND ?2;

-- name: bound_key
DELETE FROM entries WHERE rowid IN (
    SELECT rowid FROM entries WHERE key = ?1 AND id <> ?2 ORDER BY taught DESC, used_at DESC LIMIT -1 OFFSET ?3 - 1
);

-- name: bound_project
DELETE FROM entries WHERE rowid IN (
    SELECT rowid FROM entries WHERE project = ?1 AND rowid <> (SELECT rowid FROM entries WHERE id = ?2)
    ORDER BY taught DESC, used_at DESC LIMIT -1 OFFSET ?3 - 1
);

-- name: snapshot
VACUUM INTO ?;

-- name: use_wal
PRAGMA journal_mode = WAL;

-- name: leave_wal
PRAGMA journal_mode = DELETE;

-- name: sync_less
PRAGMA synchronous = NORMAL;

-- name: sync_fully
PRAGMA synchronous = FULL;
