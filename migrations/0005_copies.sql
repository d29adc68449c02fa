-- The corpus files that cannot be written again from their rows alone, such as Parquet and nested JSON.
CREATE TABLE copies (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    piece  INTEGER NOT NULL,
    bytes  BLOB NOT NULL,
    UNIQUE (run, sha256, piece)
) STRICT;
