-- How far a ballot's draw has come. run_draws.sql explains it.
CREATE TABLE draws (
    ballot_key  integer PRIMARY KEY REFERENCES ballots ON DELETE CASCADE,
    due_at      timestamptz NOT NULL DEFAULT clock_timestamp(), -- of the next batch
    is_ranked   boolean NOT NULL DEFAULT false,
    listed      integer NOT NULL DEFAULT 0, -- the ranks up to this one have their requests
    served      integer NOT NULL DEFAULT 0, -- and up to this one they have had their chance
    offers      integer NOT NULL DEFAULT 0,
    places      integer NOT NULL DEFAULT 0, -- in those offers
    no_room     jsonb NOT NULL DEFAULT '{}', -- for a choice, the smallest party that did not fit
    mailed_by   timestamptz,                -- when the mails so far should all have gone out
    failure     text,                       -- of the last batch
    finished_at timestamptz
);

-- The drawn order, a thousand entries to a row.
CREATE TABLE draw_pages (
    ballot_key integer NOT NULL REFERENCES ballots ON DELETE CASCADE,
    first_rank integer NOT NULL,
    last_lot   bytea NOT NULL, -- see ballot_lot.sql
    entries    uuid[] NOT NULL,
    requests   bigint[],       -- each entry's, once it is listed; null for one that was erased

    PRIMARY KEY (ballot_key, first_rank)
);
CREATE INDEX draw_pages_by_lot ON draw_pages (ballot_key, last_lot);
ALTER TABLE draw_pages ALTER entries SET STORAGE EXTERNAL; -- random ids do not compress

CREATE INDEX ballots_being_drawn ON ballots (key) WHERE state = 'drawing';

-- An erasure must not miss the request that list_drawn_page() is making from the entry just then.
CREATE FUNCTION erase_drawn_request()
RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(7040, NEW.ballot_key);
    DELETE FROM requests WHERE key = (SELECT request_key FROM drawn_entry(NEW)) AND state = 'waiting';
    RETURN NULL;
END
$$;

CREATE TRIGGER entry_erased AFTER UPDATE OF customer_id ON ballot_entries
    FOR EACH ROW WHEN (NEW.customer_id IS NULL) EXECUTE FUNCTION erase_drawn_request();
