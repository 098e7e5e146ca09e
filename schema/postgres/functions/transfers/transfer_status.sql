-- A transfer's status as the API shows it. An offer is whole or nothing, so it has `lapsed` once one
-- of its tickets is used or void, or transfers have ended. That is worked out and never stored, so
-- neither the door nor a refund has to know of offers.
CREATE OR REPLACE FUNCTION transfer_status(transfer transfers)
RETURNS text
LANGUAGE sql AS $$
    SELECT CASE WHEN transfer.status = 'offered'
                     AND (transfer_terms(o, e) IS NULL
                          OR EXISTS (SELECT FROM tickets t
                                     WHERE t.order_id = o.id AND t.id = ANY (transfer.ticket_ids)
                                       AND (t.status <> 'valid' OR t.used_at IS NOT NULL)))
                THEN 'lapsed'
                ELSE transfer.status
           END
    FROM orders o
    JOIN events e ON e.key = o.event_key
    WHERE o.id = transfer.order_id
$$;
