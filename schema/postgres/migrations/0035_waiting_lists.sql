-- Waiting lists. serve_lists.sql explains how they work.

UPDATE events
SET settings = '{"waitlist": {"enabled": false, "offerSeconds": 43200, "returns": false}}' || settings;

-- The event has, or once had, a list or a ballot. Only then does a hold ask about one.
ALTER TABLE events ADD COLUMN has_list boolean NOT NULL DEFAULT false;
CREATE INDEX events_with_lists ON events (closes_at) WHERE has_list;

-- A list that has taken over the sale of an event, or of one of its slots.
CREATE TABLE waiting_lists (
    event_key   integer NOT NULL REFERENCES events ON DELETE CASCADE,
    pool_key    integer NOT NULL, -- the slot, or 0
    opened_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    offers_from timestamptz NOT NULL, -- until then no offer is made, and nobody else can buy
    is_ending   boolean NOT NULL DEFAULT false, -- it was turned off, and its requests are being closed

    PRIMARY KEY (event_key, pool_key)
);

-- Newcomers follow a ballot's ranks, which start at 1, and the scores of a line, which start at 2^60.
CREATE SEQUENCE request_places START 2305843009213693952;

CREATE TABLE requests (
    key         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    line_key    integer NOT NULL, -- an event, or the tour whose ballot it comes from
    customer_id text COLLATE "C" NOT NULL,
    is_guest    boolean NOT NULL,
    email       text,
    language    text,
    quantity    integer NOT NULL,
    choices     text[] COLLATE "C" NOT NULL, -- each a choice_of(), the favourite first
    max_price   bigint,                      -- of a ticket, with its fee
    accessible  boolean NOT NULL DEFAULT false,
    place       bigint NOT NULL DEFAULT nextval('request_places'), -- the lowest is served first
    state       text NOT NULL DEFAULT 'waiting'
                CHECK (state IN ('unconfirmed', 'waiting', 'offered', 'bought', 'lapsed', 'declined',
                                 'left', 'closed')),
    order_id    uuid, -- its offer
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    changed_at  timestamptz NOT NULL DEFAULT clock_timestamp()
);
ALTER TABLE requests ALTER COLUMN email SET STATISTICS 0, ALTER COLUMN customer_id SET STATISTICS 0;

CREATE INDEX requests_by_place ON requests (line_key, state, place);
CREATE INDEX requests_by_party ON requests (line_key, quantity, accessible, place) WHERE state = 'waiting';
CREATE UNIQUE INDEX one_request_per_customer ON requests (line_key, customer_id, is_guest)
    WHERE state IN ('unconfirmed', 'waiting', 'offered');
CREATE INDEX requests_by_order ON requests (order_id) WHERE order_id IS NOT NULL;

-- No waiting party of this size that is ahead of `place` would take this choice at this price. See
-- next_request.sql.
CREATE TABLE list_cursors (
    line_key   integer NOT NULL,
    quantity   integer NOT NULL,
    accessible boolean NOT NULL,
    choice     text COLLATE "C" NOT NULL,
    price      bigint NOT NULL,
    place      bigint NOT NULL,

    PRIMARY KEY (line_key, quantity, accessible, choice, price)
);

-- Reasons to look at a list. Anyone adds a row, and so waits for nobody. serve_lists() takes them.
CREATE TABLE list_wakes (
    line_key  integer NOT NULL,
    due_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    rewind_to bigint -- a party at this place has begun to wait, or has changed its wishes
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX list_wakes_due ON list_wakes (due_at);
CREATE INDEX list_wakes_by_line ON list_wakes (line_key, rewind_to);

CREATE FUNCTION note_waiting_requests()
RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO list_wakes (line_key, rewind_to)
    SELECT line_key, min(place) FROM written WHERE state = 'waiting' GROUP BY line_key;
    RETURN NULL;
END
$$;

CREATE TRIGGER requests_added AFTER INSERT ON requests REFERENCING NEW TABLE AS written
    FOR EACH STATEMENT EXECUTE FUNCTION note_waiting_requests();
CREATE TRIGGER requests_changed AFTER UPDATE ON requests REFERENCING NEW TABLE AS written
    FOR EACH STATEMENT EXECUTE FUNCTION note_waiting_requests();

-- Only make_offer() sets these.
ALTER TYPE hold_request
    ADD ATTRIBUTE "offerUntil" timestamptz, -- the hold is an offer, and ends then
    ADD ATTRIBUTE "offerPlace" bigint,      -- only parties ahead of this place have a better claim
    ADD ATTRIBUTE "offerPassed" bigint[];   -- except for these requests
