-- Ends an offer through no fault of its fan, who goes back to their place if the list goes on. The
-- caller has locked the customer and the order.
CREATE OR REPLACE FUNCTION withdraw_offer(the_order orders)
RETURNS void
LANGUAGE sql AS $$
    UPDATE requests SET state = 'waiting', order_id = NULL, changed_at = clock_timestamp()
    WHERE order_id = the_order.id AND state = 'offered'
      AND EXISTS (SELECT FROM waiting_lists list
                  WHERE event_key = the_order.event_key AND list.pool_key IN (0, the_order.pool_key)
                    AND NOT is_ending);

    SELECT end_hold(the_order);
$$;
