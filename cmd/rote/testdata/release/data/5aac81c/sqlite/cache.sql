PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2026-12-29 06:07:28');
INSERT INTO goose_db_version VALUES(2,1,1,'2026-12-29 06:07:28');
CREATE TABLE entries (
    id            TEXT PRIMARY KEY,
    project       TEXT NOT NULL,
    key           TEXT NOT NULL,
    family        TEXT NOT NULL, -- the key without the path's own words and the query
    method        TEXT NOT NULL,
    instruction   TEXT NOT NULL, -- with slots
    route         TEXT NOT NULL, -- with slots, and without the query
    body          TEXT NOT NULL, -- JSON
    taught        INTEGER NOT NULL,
    agreed        INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    hits          INTEGER NOT NULL,
    last_miss     TEXT NOT NULL,
    written_at    INTEGER NOT NULL, -- all times are Unix milliseconds
    used_at       INTEGER NOT NULL,
    expires_at    INTEGER NOT NULL  -- 0 is never
);
INSERT INTO entries VALUES('cfdopadf2w','default','a8fedf5ff7ce7ec89a852e4c7ef25714a7bfa7b7322c28292d2b45b29488bbea','eba7adb25f8c03e5fd17bcc894847bba98c6f96598b03e7098eb66d2d10b2877','act','click Promote in the row of %name%','http://shop.test/people','{"format":1,"move":{"method":"click","target":{"pick":"name","role":"button","name":"Promote","counted":true,"section":"c9022680f888674e","anchors":[{"kind":"row","key":"Name","text":"%name%","own":true}]},"leaves":true,"look":"3de833aa","effect":{"navigates":true,"changes":true,"rewrites":true,"sends":true}}}',1,1,0,0,0,'',1798524449059,1798524449059,0);
INSERT INTO entries VALUES('n7pnmcsrf3','default','6180fda8567f08da9c6e016c6a2835fc410d634b2b5b180234b1463798d72217','1a77d892b738a1f4ad9bdd9174d84c96d51c31a204c06d6bbeee71525a6fe5f3','extract','the number of people','http://shop.test/people','{"format":1,"recipe":{"type":"string","rules":[{"by":"label","key":"Head count"}]}}',0,1,100,10,0,'',1798524449193,1798524449193,0);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',2);
CREATE INDEX entries_by_key ON entries (key);
CREATE INDEX entries_by_family ON entries (family, written_at);
CREATE INDEX entries_by_use ON entries (project, taught, used_at);
CREATE INDEX entries_by_expiry ON entries (expires_at);
COMMIT;
