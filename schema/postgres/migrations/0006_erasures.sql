-- That an erasure was carried out, with nothing that says whose it was.
CREATE TABLE erasures (
    erased_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    request_id   text,
    customers    integer NOT NULL,
    orders       integer NOT NULL,
    limit_waived boolean NOT NULL
);
