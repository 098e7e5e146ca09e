-- A ballot of an event or a tour. docs/guides/ballot.md has its rules.
CREATE TABLE ballots (
    key        integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    line_key   integer NOT NULL UNIQUE,
    -- What its mails are about. It is made anew for each piece of news: see tell_entrants().
    id         uuid NOT NULL DEFAULT gen_random_uuid(),
    -- It only goes forward, except that a refused ballot can be opened again. See ballot_state().
    state      text NOT NULL DEFAULT 'open'
               CHECK (state IN ('open', 'fixing', 'refused', 'fixed', 'drawing', 'drawn',
                                'cancelled')),
    opens_at   timestamptz NOT NULL,
    closes_at  timestamptz NOT NULL,
    round      bigint NOT NULL,              -- of the beacon
    round_at   timestamptz NOT NULL,
    earlier    jsonb NOT NULL DEFAULT '[]',  -- the closes and rounds that it has named before

    -- The list.
    entries    integer,                      -- set once all its pages are written
    sha256     bytea,
    fixed_at   timestamptz,

    -- The round's randomness.
    value      bytea,
    is_typed   boolean,
    value_at   timestamptz,
    beacon_fault text,                       -- why the relays have not given it

    -- The mail that is being queued for every entrant, and the last entry that has it.
    mailing    text,
    mailed_to  uuid
);

-- After the close, the list is exactly the rows that are confirmed. Erasure then empties a row's
-- customer, address and key, and leaves the rest, so that every rank stays what it was.
CREATE TABLE ballot_entries (
    ballot_key   integer NOT NULL,
    id           uuid NOT NULL DEFAULT gen_random_uuid(),
    quantity     integer NOT NULL,
    is_confirmed boolean NOT NULL,
    is_guest     boolean NOT NULL,
    mailbox      uuid,                      -- see mailbox_of.sql
    customer_id  text COLLATE "C",
    email        text,
    key          text,                      -- of the link in its mails
    language     text,
    choices      text[] COLLATE "C" NOT NULL, -- nights' ids or sections, in order; empty for any

    PRIMARY KEY (id)
);

CREATE INDEX ballot_entries_in_order ON ballot_entries (ballot_key, id) INCLUDE (is_confirmed, quantity);
CREATE INDEX ballot_entries_by_key ON ballot_entries USING hash (key);
CREATE UNIQUE INDEX ballot_entries_by_customer ON ballot_entries (customer_id, is_guest, ballot_key);
CREATE INDEX ballot_entries_by_mailbox ON ballot_entries (mailbox);
CREATE UNIQUE INDEX ballot_entries_once ON ballot_entries (mailbox, ballot_key) WHERE is_confirmed;

-- Samples would outlast an erasure.
ALTER TABLE ballot_entries
    ALTER mailbox SET STATISTICS 0,
    ALTER customer_id SET STATISTICS 0,
    ALTER key SET STATISTICS 0,
    ALTER email SET STATISTICS 0;

-- The bytes of entries.txt, in pieces. Page 0 is its heading.
CREATE TABLE ballot_pages (
    ballot_key integer NOT NULL REFERENCES ballots ON DELETE CASCADE,
    number     integer NOT NULL,
    entries    integer NOT NULL, -- on this page and all before it
    last_entry uuid NOT NULL,
    text       text NOT NULL,

    PRIMARY KEY (ballot_key, number)
);

-- Its places are kept for a ballot, its own or its tour's, that has yet to be drawn.
ALTER TABLE lines ADD COLUMN awaits_ballot boolean NOT NULL DEFAULT false;
