-- Ends an offer through no fault of its fan, who goes back to their place on the list. The caller has
-- locked the customer and the order.
CREATE OR REPLACE FUNCTION withdraw_offer(the_order orders)
RETURNS void
LANGUAGE sql AS $$
    UPDATE requests SET state = 'waiting', order_id = NULL, changed_at = clock_timestamp()
    WHERE order_id = the_order.id AND state = 'offered';

    SELECT end_hold(the_order);
$$;
