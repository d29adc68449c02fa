-- Which runs' texts a reply was asked for. It is removed with the last of them. `run` is NULL for a question that is
-- of no run. A reply from before this table has no row here.
CREATE TABLE reply_uses (
    reply TEXT NOT NULL,
    run   INTEGER REFERENCES runs ON DELETE CASCADE,
    UNIQUE (reply, run)
) STRICT;

CREATE INDEX reply_uses_by_run ON reply_uses (run);
