-- While the event holds an order's codes back, when they will come, and otherwise null. Whatever
-- gives a code to a fan asks this first. A box-office order with no address gets its tickets on the
-- spot, since there is no later way to send them.
CREATE OR REPLACE FUNCTION codes_due_at(the_order orders)
RETURNS timestamptz
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
DECLARE
    due_at timestamptz;
BEGIN
    SELECT codes_time(e, (SELECT starts_at FROM pools WHERE key = the_order.pool_key)) INTO due_at
    FROM events e
    WHERE key = the_order.event_key
      AND (the_order.office_payment IS NULL OR the_order.email IS NOT NULL);
    RETURN CASE WHEN due_at > statement_timestamp() THEN due_at END;
END
$$;
