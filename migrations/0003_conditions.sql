CREATE TABLE conditions (
    run  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (run, name)
) STRICT, WITHOUT ROWID;

INSERT INTO conditions SELECT key, 'clean' FROM runs;

-- Where a run draws one take for each utterance, what was drawn. Null stands for all of the run's.
ALTER TABLE utterances ADD COLUMN drawn_voice TEXT;
ALTER TABLE utterances ADD COLUMN drawn_condition TEXT;

-- JSON: what each step of the condition drew at random. Null for clean audio.
ALTER TABLE takes ADD COLUMN draws TEXT;

DROP VIEW pairs;

CREATE VIEW pairs AS
SELECT r.name AS run, u.id, nullif(u.part, '') AS text_column, u.position, u.text, t.asr_text,
       1.0 * t.errors / t.ref_chars AS cer, t.errors, t.ref_chars, t.severity,
       nullif(t.voice, '') AS voice, t.condition, t.flags, json_extract(r.settings, '$.norm') AS norm,
       substr(t.audio_sha256, 1, 2) || '/' || t.audio_sha256 || '.wav' AS audio, t.seconds, t.backend, u.fields, t.draws
FROM runs r
JOIN utterances u ON u.run = r.key
JOIN takes t ON t.utterance = u.key
ORDER BY r.key, u.position, u.part, t.voice, t.condition;
