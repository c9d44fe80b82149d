-- +goose Up
-- Requests that must be carried out only once: those with an Idempotency-Key, and the dashboard's forms.
CREATE TABLE idempotency_keys (
    project     TEXT NOT NULL,
    hash        TEXT NOT NULL, -- of the key
    owner       TEXT NOT NULL, -- a random name for the request that came first
    fingerprint BLOB NOT NULL, -- of that request, encrypted
    answer      TEXT NOT NULL, -- '' until it has been carried out
    created_at  INTEGER NOT NULL,
    PRIMARY KEY (project, hash)
);
CREATE INDEX idempotency_keys_by_time ON idempotency_keys (created_at);
