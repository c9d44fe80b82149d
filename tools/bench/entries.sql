-- Copies the only entry until there are ?1. The new keys are spread evenly, as hashes are.
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?1 - 1),
hashes (n, hash) AS (SELECT n, printf('%08x%056x', n * 4294967295 / ?1, n) FROM numbers)
INSERT INTO entries
SELECT printf('%010d', n), project, hash, hash, method, instruction, route, body, 0, agreed, input_tokens, output_tokens, hits,
    last_miss, written_at, used_at, expires_at
FROM hashes, (SELECT * FROM entries LIMIT 1);
