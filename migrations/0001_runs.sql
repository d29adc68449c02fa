-- Marks the file as ours: "MSHR".
PRAGMA application_id = 0x4D534852;

CREATE TABLE runs (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL UNIQUE,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    -- JSON: all that decides the results. A run is resumed only with equal settings.
    settings   TEXT NOT NULL,
    -- JSON: the corpus file's path, hash, format and columns.
    corpus     TEXT NOT NULL,
    -- JSON array: each distinct build and device that has worked on the run.
    builds     TEXT NOT NULL DEFAULT '[]'
) STRICT;

CREATE TABLE voices (
    run  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (run, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE utterances (
    key              INTEGER PRIMARY KEY,
    run              INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    id               TEXT NOT NULL,
    -- The text's column where a row has several to speak, and otherwise ''.
    part             TEXT NOT NULL DEFAULT '',
    position         INTEGER NOT NULL,
    text             TEXT NOT NULL,
    -- JSON: every cell of the row, as it came.
    fields           TEXT NOT NULL,
    -- The path that the row gives, and the file's hash if it could be read.
    recording        TEXT,
    recording_sha256 TEXT,
    UNIQUE (run, id, part)
) STRICT;

CREATE INDEX utterances_in_order ON utterances (run, position, part);

-- In takes and failures, voice is '' where nothing was synthesised.
CREATE TABLE takes (
    utterance    INTEGER NOT NULL REFERENCES utterances ON DELETE CASCADE,
    voice        TEXT NOT NULL,
    condition    TEXT NOT NULL,
    asr_text     TEXT NOT NULL,
    -- Under the normaliser in the run's settings and the default thresholds.
    errors       INTEGER NOT NULL,
    ref_chars    INTEGER NOT NULL,
    severity     TEXT NOT NULL,
    -- Joined by '|'.
    flags        TEXT NOT NULL,
    audio_sha256 TEXT,
    seconds      REAL,
    backend      TEXT,
    PRIMARY KEY (utterance, voice, condition)
) STRICT, WITHOUT ROWID;

-- A failure is removed when its take succeeds.
CREATE TABLE failures (
    utterance INTEGER NOT NULL REFERENCES utterances ON DELETE CASCADE,
    voice     TEXT NOT NULL,
    condition TEXT NOT NULL,
    stage     TEXT NOT NULL,
    reason    TEXT NOT NULL,
    attempts  INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (utterance, voice, condition)
) STRICT, WITHOUT ROWID;

CREATE VIEW pairs AS
SELECT r.name AS run, u.id, nullif(u.part, '') AS text_column, u.position, u.text, t.asr_text,
       1.0 * t.errors / t.ref_chars AS cer, t.errors, t.ref_chars, t.severity,
       nullif(t.voice, '') AS voice, t.condition, t.flags, json_extract(r.settings, '$.norm') AS norm,
       substr(t.audio_sha256, 1, 2) || '/' || t.audio_sha256 || '.wav' AS audio, t.seconds, t.backend, u.fields
FROM runs r
JOIN utterances u ON u.run = r.key
JOIN takes t ON t.utterance = u.key
ORDER BY r.key, u.position, u.part, t.voice, t.condition;

CREATE VIEW failed AS
SELECT r.name AS run, u.id, nullif(u.part, '') AS text_column, u.position, u.text,
       nullif(f.voice, '') AS voice, f.condition, f.stage, f.reason, f.attempts
FROM runs r
JOIN utterances u ON u.run = r.key
JOIN failures f ON f.utterance = u.key
ORDER BY r.key, u.position, u.part, f.voice, f.condition;
