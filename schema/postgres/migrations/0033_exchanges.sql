-- Changing a visit. The order's lines always say what its tickets are for now, and what they cost.
-- A dearer slot is paid for by a second order, for the difference, which never has tickets.

ALTER TABLE orders ADD COLUMN exchange_of uuid; -- the order whose change this one pays for

-- Each change that was asked for. It is what remains of the lines as they were.
CREATE TABLE exchanges (
    id              uuid PRIMARY KEY, -- also of the order for the difference, if there is one
    order_id        uuid NOT NULL REFERENCES orders ON DELETE CASCADE,
    event_key       integer NOT NULL,
    idempotency_key text,
    turn_number     bigint,           -- of the access token, if there is a waiting room
    lines_before    jsonb NOT NULL,   -- the lines that move: see movable_lines()
    lines_after     jsonb NOT NULL,
    difference      bigint NOT NULL,
    refund_id       uuid,             -- of a difference below zero
    made_at         timestamptz,      -- null until the tickets are swapped

    UNIQUE (order_id, idempotency_key)
);

CREATE INDEX exchanges_by_event ON exchanges (event_key, turn_number);

-- Money that goes back through several payments has a refund for each. The one on the order's own
-- payment stands for them all, and the others name it.
ALTER TABLE refunds ADD COLUMN part_of uuid;
CREATE INDEX refund_parts ON refunds (part_of) WHERE part_of IS NOT NULL;
