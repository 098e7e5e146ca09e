-- Whether paying this order for a difference would no longer make its change, since the order that it
-- is for is not as it was.
CREATE OR REPLACE FUNCTION exchange_is_stale(payer orders)
RETURNS boolean
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_order constant orders := (SELECT o FROM orders o WHERE id = payer.exchange_of);
BEGIN
    RETURN (movable_lines(the_order.id)
                IS DISTINCT FROM (SELECT lines_before FROM exchanges WHERE id = payer.id)
            OR exchange_obstacle(the_order, false) IS NOT NULL
            OR cancellation_of(payer.event_key, payer.pool_key) IS NOT NULL
            OR (SELECT last_entry_at FROM pools WHERE key = the_order.pool_key) <= clock_timestamp())
           IS TRUE;
END
$$;
