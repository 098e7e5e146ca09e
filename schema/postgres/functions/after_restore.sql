-- For the operator to call on a restored database: see docs/backups.md.
--
-- A backup can catch an order between two steps, with the message for the next one already out of
-- the outbox. Kafka's consumers have passed that message since, so nothing would ever sign those
-- tickets or owe that mail. This starts both again, and is safe to repeat. It locks many orders at
-- once, so the services must be stopped.
CREATE OR REPLACE FUNCTION after_restore(OUT orders_to_sign integer, OUT mails_owed integer)
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox (topic, order_id, payload)
    SELECT 'ticket-issued', o.id,
           to_json((o.id, e.id, p.id, o.total, o.currency, rfc3339(p.received_at),
                    ARRAY(SELECT (t.id, seat, section, row_label, number, slot, tier,
                                  price)::issued_ticket
                          FROM tickets t
                          JOIN order_lines USING (order_id, line)
                          WHERE order_id = o.id
                          ORDER BY line))::ticket_issued_message)
    FROM orders o
    JOIN events e ON e.key = o.event_key
    JOIN payments p ON p.order_id = o.id::text AND p.outcome = 'applied'
    WHERE o.id IN (SELECT order_id FROM tickets WHERE status = 'valid' AND code IS NULL)
      AND NOT EXISTS (SELECT FROM outbox WHERE topic = 'ticket-issued' AND order_id = o.id::text);
    GET DIAGNOSTICS orders_to_sign = ROW_COUNT;

    SELECT coalesce(sum(owe_mails(id, NULL)), 0) INTO mails_owed
    FROM orders
    WHERE email IS NOT NULL;
END
$$;
