-- A buyer's offer of some tickets to a friend, who becomes their holder by accepting it.
CREATE TABLE transfers (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    order_id   uuid NOT NULL REFERENCES orders,
    ticket_ids uuid[] NOT NULL, -- those offered, which die when it is accepted
    token      text NOT NULL,   -- in the friend's link
    email      text,            -- the friend's, until it is erased
    mailbox    uuid,            -- its mailbox_of(), by which offers are counted, and erased with it
    language   text,
    status     text NOT NULL DEFAULT 'offered'
               CHECK (status IN ('offered', 'accepted', 'withdrawn', 'declined', 'returned')),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE INDEX transfers_by_order ON transfers (order_id);
-- These three keep only hashes, so neither a lookup's time nor a dead entry gives a value away.
CREATE INDEX transfers_by_token ON transfers USING hash (token);
CREATE INDEX transfers_by_email ON transfers USING hash (lower(email));
CREATE INDEX transfers_by_mailbox ON transfers USING hash (mailbox);
-- Nor do the planner's samples keep one.
ALTER TABLE transfers
    ALTER email SET STATISTICS 0, ALTER mailbox SET STATISTICS 0, ALTER token SET STATISTICS 0;
ALTER INDEX transfers_by_email ALTER COLUMN 1 SET STATISTICS 0;

-- The ticket's holder: an accepted transfer, or null for the buyer. It is no foreign key, which
-- every purchase would have to check.
ALTER TABLE tickets ADD COLUMN transfer_id uuid;
