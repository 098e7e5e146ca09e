-- The operator's steps that reach every order of an event, a day or a slot: see run_changes().
CREATE TABLE changes (
    id              uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    event_key       integer NOT NULL REFERENCES events ON DELETE CASCADE,
    kind            text NOT NULL CHECK (kind IN ('cancel', 'postpone', 'announce')),
    scope           text COLLATE "C", -- a day or a slot; null for the whole event
    message         jsonb NOT NULL,   -- the operator's, perhaps in several languages
    details         jsonb NOT NULL,   -- the kind's own, with the API's names
    idempotency_key text,
    request_digest  bytea NOT NULL,
    orders          integer NOT NULL DEFAULT 0,
    orders_done     integer NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    due_at          timestamptz NOT NULL DEFAULT clock_timestamp(), -- of its next batch
    finished_at     timestamptz,

    UNIQUE (event_key, idempotency_key)
);

CREATE INDEX changes_unfinished ON changes (due_at) WHERE finished_at IS NULL;

-- The orders that a change has yet to reach.
CREATE TABLE change_orders (
    change_id  uuid NOT NULL REFERENCES changes ON DELETE CASCADE,
    order_id   uuid NOT NULL,
    attempts   integer NOT NULL DEFAULT 0,
    retry_at   timestamptz NOT NULL DEFAULT '-infinity',
    last_error text,

    PRIMARY KEY (change_id, order_id)
);

-- One row, by which all replicas share one pace: see rest_after_batch().
CREATE TABLE batch_pace (
    rest_until  timestamptz NOT NULL DEFAULT '-infinity',
    last_serial bigint,                                  -- of the newest order at the last batch
    sale_seen   timestamptz NOT NULL DEFAULT '-infinity' -- when that last grew
);

INSERT INTO batch_pace DEFAULT VALUES;

-- The change that cancelled it.
ALTER TABLE events ADD COLUMN cancelled_by uuid;
ALTER TABLE pools ADD COLUMN cancelled_by uuid;

ALTER TABLE refunds ADD COLUMN change_id uuid; -- of the cancellation that owes it

CREATE INDEX refunds_due_by_change ON refunds (change_id)
    WHERE change_id IS NOT NULL AND settled_at IS NULL;

-- A cancellation's refunds are paid out after all others: see stripe_lease_refunds().
DROP INDEX refunds_by_retry;
CREATE INDEX refunds_by_retry ON refunds ((change_id IS NOT NULL), retry_at) WHERE settled_at IS NULL;
