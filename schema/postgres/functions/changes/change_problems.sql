-- For the audit: an order on which a change keeps failing, and a ticket that a cancellation has
-- neither voided nor still to reach.
CREATE OR REPLACE FUNCTION change_problems(p_event_key integer)
RETURNS TABLE (code text, detail text)
LANGUAGE sql STABLE AS $$
    SELECT 'change_stuck', format('The change %s (%s) has failed %s times on order %s: %s',
                                  c.id, kind, attempts, order_id, last_error)
    FROM changes c
    JOIN change_orders ON change_id = c.id
    WHERE event_key = p_event_key AND finished_at IS NULL AND attempts >= 3

    UNION ALL
    SELECT 'cancelled_but_valid', format('Ticket %s is for something cancelled, yet is valid.', t.id)
    FROM orders o
    JOIN changes c ON c.id = cancellation_of(o.event_key, o.pool_key)
    JOIN tickets t ON t.order_id = o.id AND t.status = 'valid'
    WHERE EXISTS (SELECT FROM changes WHERE event_key = p_event_key AND kind = 'cancel')
      AND o.event_key = p_event_key AND o.status = 'PAID'
      AND (t.used_at IS NULL OR c.details @> '{"refundUsed": true}')
      AND NOT EXISTS (SELECT FROM change_orders JOIN changes listed ON listed.id = change_id
                      WHERE listed.event_key = p_event_key AND kind = 'cancel' AND order_id = o.id)
$$;
