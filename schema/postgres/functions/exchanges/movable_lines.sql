-- The lines that a change would move, which are those with a valid ticket, each with its `ticket`.
-- A change that waits for its payment goes ahead only if this is still what it was.
CREATE OR REPLACE FUNCTION movable_lines(p_order_id uuid)
RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT jsonb_agg(to_jsonb(l) || jsonb_build_object('ticket', t.id) ORDER BY line)
    FROM order_lines l
    JOIN tickets t USING (order_id, line)
    WHERE l.order_id = p_order_id AND t.status = 'valid'
$$;
