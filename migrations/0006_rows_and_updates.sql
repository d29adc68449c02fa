-- A row that may have several texts is stored here once. Its utterances then have '' as their `fields`.
CREATE TABLE shared_rows (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    id     TEXT NOT NULL,
    fields TEXT NOT NULL,
    UNIQUE (run, id)
) STRICT;

-- What an update has made so far. It joins the run once each take that the update deletes has its successor here.
CREATE TABLE staged (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- The hash of all that decides the take.
    recipe TEXT NOT NULL,
    -- 0 for a failure.
    made   INTEGER NOT NULL,
    -- JSON: the take or the failure.
    record TEXT NOT NULL,
    UNIQUE (run, recipe)
) STRICT;

-- For a voice that is known only by its name: which of the models that have had this name spoke in the run.
CREATE TABLE speech_tags (
    run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    voice TEXT NOT NULL,
    tag   TEXT NOT NULL,
    PRIMARY KEY (run, voice)
) STRICT, WITHOUT ROWID;

DROP VIEW pairs;

CREATE VIEW pairs AS
SELECT r.name AS run, u.id, nullif(u.part, '') AS text_column, u.position, u.text, t.asr_text,
       1.0 * t.errors / t.ref_chars AS cer, t.errors, t.ref_chars, t.severity,
       nullif(t.voice, '') AS voice, t.condition, t.flags, json_extract(r.settings, '$.norm') AS norm,
       substr(t.audio_sha256, 1, 2) || '/' || t.audio_sha256 || '.wav' AS audio, t.seconds, t.backend,
       coalesce(nullif(u.fields, ''), (SELECT fields FROM shared_rows s WHERE s.run = u.run AND s.id = u.id)) AS fields,
       t.draws
FROM runs r
JOIN utterances u ON u.run = r.key
JOIN takes t ON t.utterance = u.key
ORDER BY r.key, u.position, u.part, t.voice, t.condition;
