-- +goose Up
CREATE TABLE keys (
    hash       TEXT PRIMARY KEY, -- SHA-256 of the key, in hex
    project    TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
