-- For the audit: each return is refunded once, and only if it sold; and one that waits is a ticket
-- that could be sold. audit_problems() checks the sums.
CREATE OR REPLACE FUNCTION return_problems(p_event_key integer)
RETURNS TABLE (code text, detail text)
LANGUAGE sql STABLE AS $$
    SELECT 'return_wrong',
           format('Line %s of order %s %s.', line, order_id, CASE
               WHEN sold.line IS NULL THEN 'was refunded as a return, but nobody has paid for it'
               ELSE 'was sold as a return, but not refunded as one' END)
    FROM (SELECT r.order_id, line, refund_id
          FROM returns r
          JOIN orders buyer ON buyer.id = offer_id AND buyer.status IN ('PAID', 'REFUNDED')
          WHERE r.event_key = p_event_key AND state = 'sold') sold
    FULL JOIN (SELECT t.order_id, line, refund_id
               FROM refunds r
               JOIN tickets t ON t.order_id = r.order_id::uuid AND t.refund_id = r.id
               WHERE r.event_key = p_event_key AND reason = 'returned') refunded
         USING (order_id, line, refund_id)
    WHERE sold.line IS NULL OR refunded.line IS NULL

    UNION ALL
    SELECT 'return_wrong',
           format('Line %s of order %s is returned, but has no unused ticket of its own.', line, order_id)
    FROM returns r
    WHERE event_key = p_event_key AND state = 'open'
      AND NOT EXISTS (SELECT FROM tickets t
                      WHERE (t.order_id, t.line, t.place_key) = (r.order_id, r.line, r.place_key)
                        AND status = 'valid' AND used_at IS NULL AND transfer_id IS NULL)
$$;
