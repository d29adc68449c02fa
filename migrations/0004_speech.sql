-- The stored speech that a run's takes were made from, where they do not hold it as it is: clauses, and
-- what lay under a condition. It is removed with the last run that used it.
CREATE TABLE speech (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    PRIMARY KEY (run, sha256)
) STRICT, WITHOUT ROWID;
