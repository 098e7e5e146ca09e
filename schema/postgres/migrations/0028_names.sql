-- What an event allows after the sale, names on tickets, and codes that are held back.

-- An event that is on sale already allows nothing new until its operator says so.
UPDATE events
SET settings = '{"transfers": {"enabled": false, "until": null},
                 "exchanges": {"enabled": false, "untilHoursBefore": 24, "refunds": false},
                 "names": {"required": false, "until": null},
                 "resaleNotice": null, "codesAt": null, "codesHoursBefore": null}' || settings;

-- The name on an order line's ticket. It is given before there is a ticket, and outlives a replaced one.
CREATE TABLE ticket_names (
    order_id uuid NOT NULL REFERENCES orders ON DELETE CASCADE,
    line     integer NOT NULL,
    name     text NOT NULL,
    PRIMARY KEY (order_id, line)
);
ALTER TABLE ticket_names ALTER COLUMN name SET STATISTICS 0; -- or an erased one might stay there

-- The holders who have been mailed that their codes will come later: see hold_back_codes.sql.
CREATE TABLE held_codes (
    order_id       uuid NOT NULL REFERENCES orders ON DELETE CASCADE,
    holder_id      uuid NOT NULL, -- a friend's transfer, or for the buyer the order
    event_key      integer NOT NULL,
    slot_starts_at timestamptz,
    PRIMARY KEY (order_id, holder_id)
);
CREATE INDEX held_codes_by_event ON held_codes (event_key, slot_starts_at);
