-- What a language model answered, so that no request is made twice.
CREATE TABLE replies (
    -- The hash of the endpoint and the request.
    key        TEXT PRIMARY KEY,
    endpoint   TEXT NOT NULL,
    -- JSON: the request's body.
    request    TEXT NOT NULL,
    reply      TEXT NOT NULL,
    -- Whether the model ran out of tokens.
    truncated  INTEGER NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
) STRICT;
