-- What an event allows after the sale, and names on tickets.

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
