-- The name on each of an order's items, or null if no item has one. Only staff see a friend's.
CREATE OR REPLACE FUNCTION names_of(p_order_id uuid)
RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM ticket_names WHERE order_id = p_order_id LIMIT 1;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    RETURN ARRAY(
        SELECT CASE WHEN t.transfer_id IS NULL OR acting_staff() IS NOT NULL THEN name END
        FROM order_lines l
        LEFT JOIN ticket_names USING (order_id, line)
        LEFT JOIN tickets t
               ON t.order_id = p_order_id AND t.line = l.line AND t.replaced_at = 'infinity'
        WHERE l.order_id = p_order_id
        ORDER BY l.line);
END
$$;
