-- Cancels whichever change of an order waits for its payment. The caller has locked the customer.
CREATE OR REPLACE FUNCTION end_pending_exchanges(p_order_id uuid)
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
    PERFORM end_hold(pending)
    FROM unnest(ARRAY(SELECT orders FROM orders
                      WHERE id = ANY (ARRAY(SELECT id FROM exchanges WHERE order_id = p_order_id))
                        AND status || '' = 'PENDING' -- not by the index of all pending orders
                      FOR NO KEY UPDATE)) pending;
END
$$;
