-- The change that cancelled what an order of this event and pool is for, or null. The pool may be
-- null. A slot has its own mark, since cancelling an event spares the slots that are over.
CREATE OR REPLACE FUNCTION cancellation_of(p_event_key integer, p_pool_key integer)
RETURNS uuid
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT CASE WHEN pool.is_slot THEN pool.cancelled_by ELSE e.cancelled_by END
            FROM events e
            LEFT JOIN pools pool ON pool.key = p_pool_key
            WHERE e.key = p_event_key);
END
$$;
