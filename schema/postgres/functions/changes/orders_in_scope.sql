-- The orders of a day or a slot, or of the whole event if `p_scope` is null, in any status.
CREATE OR REPLACE FUNCTION orders_in_scope(p_event_key integer, p_scope text)
RETURNS SETOF orders
LANGUAGE sql STABLE AS $$
    SELECT *
    FROM orders
    WHERE event_key = p_event_key
      AND (p_scope IS NULL
           OR pool_key IN (SELECT key FROM pools
                           WHERE event_key = p_event_key AND is_slot AND starts_with(name, p_scope)))
$$;
