-- The orders of a day or a slot, in any status. If `p_scope` is null they are the whole event's, but
-- for those of slots that are over: an attraction that closes has not taken back its past visits.
CREATE OR REPLACE FUNCTION orders_in_scope(p_event_key integer, p_scope text)
RETURNS SETOF orders
LANGUAGE sql STABLE AS $$
    SELECT o.*
    FROM orders o
    LEFT JOIN pools slot ON slot.key = o.pool_key AND slot.is_slot
    WHERE o.event_key = p_event_key
      AND CASE WHEN p_scope IS NULL THEN slot.last_entry_at > statement_timestamp() IS NOT FALSE
               ELSE starts_with(slot.name, p_scope) END
$$;
