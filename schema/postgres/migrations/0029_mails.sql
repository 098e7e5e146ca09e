-- Mails of any kind, to an order's buyer, to a friend who has some of its tickets, or to an address.
-- See mail_contents.sql.

ALTER TABLE mails
    DROP CONSTRAINT mails_kind_check,
    DROP CONSTRAINT mails_order_id_kind_about_key,
    ALTER COLUMN order_id DROP NOT NULL,
    ADD COLUMN transfer_id uuid,                     -- the friend; null for the order's buyer
    ADD COLUMN event_key   integer REFERENCES events, -- of a mail with no order, if it has an event
    ADD COLUMN email       text,                     -- null for whatever its holder's is by then
    ADD COLUMN language    text,                     -- of a mail with no order
    ADD COLUMN is_bulk     boolean NOT NULL DEFAULT false; -- it waits for all other mail

-- A mail is owed once to a holder, and once to an address.
CREATE UNIQUE INDEX mails_by_order ON mails (order_id, kind, about, coalesce(transfer_id, order_id))
    WHERE order_id IS NOT NULL;
-- The digest, which is address_digest(), leaves no erased address in the index's pages.
CREATE UNIQUE INDEX mails_by_email ON mails ((md5(lower(email))::uuid), kind, about)
    WHERE email IS NOT NULL;
ALTER INDEX mails_by_email ALTER COLUMN 1 SET STATISTICS 0;
ALTER TABLE mails ALTER COLUMN email SET STATISTICS 0;

CREATE INDEX mails_by_event ON mails (event_key) WHERE event_key IS NOT NULL;

DROP INDEX mails_due;
CREATE INDEX mails_due ON mails (is_bulk, due_at) WHERE status = 'due';
