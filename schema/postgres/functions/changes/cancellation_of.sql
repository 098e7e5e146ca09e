-- The change that cancelled this slot, or else its whole event; or null. The pool may be null.
CREATE OR REPLACE FUNCTION cancellation_of(p_event_key integer, p_pool_key integer)
RETURNS uuid
LANGUAGE sql STABLE AS $$
    SELECT coalesce((SELECT cancelled_by FROM pools WHERE key = p_pool_key),
                    (SELECT cancelled_by FROM events WHERE key = p_event_key))
$$;
