-- What a fan needs to join a waiting list, to find their request again, and to prove an address.

ALTER TABLE requests
    ADD COLUMN pool_key integer NOT NULL DEFAULT 0, -- the slot that it waits for, as in waiting_lists
    ADD COLUMN mailbox  uuid,                       -- see mailbox_of.sql
    ADD COLUMN secret   text;                       -- in the mail's link; a ballot's rows have none

CREATE INDEX requests_in_order ON requests (line_key, pool_key, place) WHERE state = 'waiting';
CREATE INDEX requests_unconfirmed ON requests (created_at) WHERE state = 'unconfirmed';
CREATE INDEX requests_of_customer ON requests (customer_id);
CREATE INDEX requests_by_mailbox ON requests (mailbox);
CREATE INDEX requests_by_secret ON requests USING hash (secret) WHERE secret IS NOT NULL;

-- Samples would outlast an erasure.
ALTER TABLE requests ALTER mailbox SET STATISTICS 0, ALTER secret SET STATISTICS 0;

-- How many wait ahead of some places of a long list. It is only a cache: see list_position.sql.
CREATE UNLOGGED TABLE list_rungs (
    line_key   integer NOT NULL,
    pool_key   integer NOT NULL,
    place      bigint NOT NULL,
    ahead      integer NOT NULL,
    counted_at timestamptz NOT NULL DEFAULT clock_timestamp(),

    PRIMARY KEY (line_key, pool_key, place)
);

-- A link that was mailed to prove an address. It lasts a day. See ask_confirmation.sql.
CREATE TABLE confirmations (
    id          uuid PRIMARY KEY DEFAULT gen_random_uuid(), -- what its mail is about
    kind        text NOT NULL CHECK (kind IN ('waitlist', 'ballot')),
    line_key    integer NOT NULL,
    customer_id text COLLATE "C" NOT NULL,
    is_guest    boolean NOT NULL,
    email       text NOT NULL,
    mailbox     uuid NOT NULL,
    token       text NOT NULL,
    expires_at  timestamptz NOT NULL DEFAULT clock_timestamp() + interval '1 day'
);

CREATE INDEX confirmations_by_token ON confirmations USING hash (token);
CREATE INDEX confirmations_by_customer ON confirmations USING hash (customer_id);
CREATE INDEX confirmations_by_mailbox ON confirmations (mailbox);
CREATE INDEX confirmations_by_expiry ON confirmations (expires_at);

ALTER TABLE confirmations
    ALTER customer_id SET STATISTICS 0, ALTER email SET STATISTICS 0,
    ALTER mailbox SET STATISTICS 0, ALTER token SET STATISTICS 0;

-- Confirmations and a ballot's offers go ahead of other bulk mail. See lease_mails.sql.
DROP INDEX mails_due;
CREATE INDEX mails_due
    ON mails (is_bulk, (CASE WHEN NOT is_bulk THEN 0 WHEN kind IN ('confirmation', 'offer') THEN 1 ELSE 2 END), due_at)
    WHERE status = 'due';
