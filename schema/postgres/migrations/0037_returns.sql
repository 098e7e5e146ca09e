-- Tickets that a fan has handed back for the waiting list: see offers/hold_with_returns.sql.

-- A return belongs to an order's line, so it outlasts a ticket that a new address replaces.
CREATE TABLE returns (
    order_id   uuid NOT NULL REFERENCES orders ON DELETE CASCADE,
    line       integer NOT NULL,
    event_key  integer NOT NULL,
    place_key  bigint NOT NULL,
    -- withdrawn: by the fan. unsold: its time ran out. ended: its ticket was used, voided or moved.
    state      text NOT NULL CHECK (state IN ('open', 'sold', 'withdrawn', 'unsold', 'ended')),
    offer_id   uuid,                 -- the last order to which it was lent, which may have lapsed
    refund_id  uuid,
    created_at timestamptz NOT NULL,
    due_at     timestamptz NOT NULL, -- when close_returns() next looks at it
    PRIMARY KEY (order_id, line),
    CHECK ((state = 'sold') = (refund_id IS NOT NULL))
);
CREATE INDEX returns_by_event ON returns (event_key, state);
CREATE INDEX returns_by_offer ON returns (offer_id) WHERE offer_id IS NOT NULL;
CREATE INDEX returns_due ON returns (due_at) WHERE state = 'open';
CREATE INDEX returns_lost ON returns (offer_id) WHERE offer_id IS NOT NULL AND state IN ('unsold', 'ended');

-- True of an offer with returned places, so that no other payment has to look for any.
ALTER TABLE orders ADD COLUMN takes_returns boolean;

-- New settings may end returns sooner. A row that is passed over is due within the hour anyway.
CREATE FUNCTION review_returns()
RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE returns SET due_at = '-infinity'
    WHERE (order_id, line) IN (SELECT order_id, line FROM returns
                               WHERE event_key = NEW.key AND state = 'open'
                               FOR NO KEY UPDATE SKIP LOCKED);
    RETURN NULL;
END
$$;
CREATE TRIGGER review_returns AFTER UPDATE OF settings, closes_at ON events
FOR EACH ROW EXECUTE FUNCTION review_returns();
