-- A take's tokens, in a run that asked for them. A token may hold only part of a character.
CREATE TABLE take_tokens (
    utterance  INTEGER NOT NULL,
    voice      TEXT NOT NULL,
    condition  TEXT NOT NULL,
    -- Its place in the UTF-8 of asr_text, from 0. The end is not part of it.
    first_byte INTEGER NOT NULL,
    end_byte   INTEGER NOT NULL,
    -- The whole characters or word that it belongs to, from 1.
    word       INTEGER NOT NULL,
    logprob    REAL,
    -- Seconds from the start of the take's audio.
    start      REAL,
    end        REAL,
    PRIMARY KEY (utterance, voice, condition, first_byte),
    FOREIGN KEY (utterance, voice, condition) REFERENCES takes ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- A take's N-best list, in a run that asked for one. asr_text is in it.
CREATE TABLE take_alternatives (
    utterance INTEGER NOT NULL,
    voice     TEXT NOT NULL,
    condition TEXT NOT NULL,
    -- 1 is the best.
    rank      INTEGER NOT NULL,
    text      TEXT NOT NULL,
    score     REAL,
    PRIMARY KEY (utterance, voice, condition, rank),
    FOREIGN KEY (utterance, voice, condition) REFERENCES takes ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE VIEW tokens AS
SELECT r.name AS run, u.id, nullif(u.part, '') AS text_column, u.position, nullif(t.voice, '') AS voice, t.condition,
       k.word AS number,
       CAST(substr(CAST(t.asr_text AS BLOB), min(k.first_byte) + 1, max(k.end_byte) - min(k.first_byte)) AS TEXT) AS text,
       CASE WHEN count(k.logprob) = count(*) THEN round(sum(k.logprob), 6) END AS logprob,
       min(k.start) AS start, max(k.end) AS end
FROM runs r
JOIN utterances u ON u.run = r.key
JOIN takes t ON t.utterance = u.key
JOIN take_tokens k USING (utterance, voice, condition)
GROUP BY r.name, u.position, u.id, u.part, t.voice, t.condition, k.word
ORDER BY r.key, u.position, u.part, t.voice, t.condition, k.word;

CREATE VIEW alternatives AS
SELECT r.name AS run, u.id, nullif(u.part, '') AS text_column, u.position, nullif(t.voice, '') AS voice, t.condition,
       a.rank, a.text, a.score, a.text = t.asr_text AS is_transcript
FROM runs r
JOIN utterances u ON u.run = r.key
JOIN takes t ON t.utterance = u.key
JOIN take_alternatives a USING (utterance, voice, condition)
ORDER BY r.key, u.position, u.part, t.voice, t.condition, a.rank;
