-- For the audit: an event's open offers and its requests must match one for one.
CREATE OR REPLACE FUNCTION offer_problems(event events)
RETURNS TABLE (code text, detail text)
LANGUAGE sql STABLE
SET enable_seqscan = off
AS $$
    SELECT 'offer_wrong', format('Order %s is an open offer, but not of what one request asked for.', o.id)
    FROM orders o
    WHERE event.has_list AND status = 'PENDING' AND event_key + 0 = event.key AND is_offer(o)
      AND 1 <> (SELECT count(*)
                FROM requests r
                JOIN customers c ON (c.id, c.is_guest) = (r.customer_id, r.is_guest)
                WHERE r.order_id = o.id AND r.state = 'offered' AND c.key = o.customer_key
                  AND r.quantity = o.quantity
                  AND NOT EXISTS (
                      SELECT FROM order_lines l
                      WHERE l.order_id = o.id
                        AND (l.price > r.max_price
                             OR NOT r.choices && ARRAY[choice_of(event.key, l.section, l.slot),
                                                       choice_of(event.key, NULL, NULL)] COLLATE "C")))

    UNION ALL
    SELECT 'offer_wrong', format('Request %s counts as offered, but has no pending order.', key)
    FROM requests r
    WHERE line_key IN (event.key, event.tour_key) AND state = 'offered'
      AND NOT EXISTS (SELECT FROM orders WHERE id = r.order_id AND status = 'PENDING')
$$;
