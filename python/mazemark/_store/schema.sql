-- Version 3 of results.sqlite. docs/gradebook.md describes it. A change here needs a new version.
-- Amounts are exact fractions, such as '19/2'. Times are ISO 8601, with their offsets.

-- The record: what the marker gave, and the marks that came of it. Rows are in order of rowid.
CREATE TABLE settings (name TEXT NOT NULL, value TEXT NOT NULL);
CREATE TABLE cases (name TEXT NOT NULL, text TEXT NOT NULL, is_drawn INTEGER NOT NULL);
CREATE TABLE tests (
    number INTEGER NOT NULL, case_name TEXT NOT NULL, group_name TEXT NOT NULL,
    input TEXT NOT NULL, expected TEXT NOT NULL, is_void INTEGER NOT NULL,
    answer TEXT NOT NULL, rules TEXT NOT NULL
);
CREATE TABLE submissions (
    id TEXT NOT NULL, name TEXT NOT NULL, key TEXT NOT NULL, batch INTEGER NOT NULL,
    layout TEXT NOT NULL, upload TEXT NOT NULL, tutorial TEXT NOT NULL, files INTEGER,
    flags TEXT NOT NULL, note TEXT NOT NULL, time TEXT, is_late INTEGER NOT NULL,
    is_unreadable INTEGER NOT NULL, failure TEXT NOT NULL, carried_days INTEGER
);
CREATE TABLE deliveries (source TEXT NOT NULL, submission TEXT NOT NULL, files INTEGER);
CREATE TABLE roster (
    submission TEXT NOT NULL, name TEXT NOT NULL, key TEXT NOT NULL, number TEXT NOT NULL,
    aliases TEXT NOT NULL, tutorial TEXT NOT NULL, time TEXT, extension TEXT, doubt TEXT NOT NULL,
    status TEXT NOT NULL, files INTEGER
);
CREATE TABLE adjustments (
    submission TEXT NOT NULL, field TEXT NOT NULL, text TEXT NOT NULL, amount TEXT, time TEXT,
    who TEXT NOT NULL, file TEXT NOT NULL, line INTEGER NOT NULL
);
CREATE TABLE mends (
    submission TEXT NOT NULL, original INTEGER NOT NULL, mended INTEGER, what TEXT NOT NULL,
    searched INTEGER, is_accepted INTEGER NOT NULL, deduction TEXT NOT NULL
);
CREATE TABLE marks (
    submission TEXT NOT NULL, mark TEXT, files INTEGER, from_tests TEXT, manual TEXT NOT NULL,
    days_late INTEGER NOT NULL, change TEXT NOT NULL, override TEXT, mend TEXT NOT NULL,
    annotations TEXT NOT NULL
);
CREATE TABLE history (
    time TEXT NOT NULL, submission TEXT NOT NULL, old_mark TEXT, new_mark TEXT, why TEXT NOT NULL
);

-- The evidence: what the submissions are and did. All but `content` are ids or digests.
CREATE TABLE contents (id INTEGER PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE observations (
    files INTEGER, trial INTEGER, observation INTEGER NOT NULL, PRIMARY KEY (files, trial)
) WITHOUT ROWID;
CREATE TABLE verdicts (
    files INTEGER, tests INTEGER, verdicts INTEGER NOT NULL, PRIMARY KEY (files, tests)
) WITHOUT ROWID;
CREATE TABLE hunts (
    files INTEGER, hunt INTEGER, findings INTEGER NOT NULL, has_bug INTEGER NOT NULL,
    PRIMARY KEY (files, hunt)
) WITHOUT ROWID;
