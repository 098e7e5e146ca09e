-- {"returns": [...]} for an order's document, or {} if it has none. It says nothing of any buyer.
CREATE OR REPLACE FUNCTION returns_json(p_order_id uuid)
RETURNS jsonb
LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT jsonb_strip_nulls(jsonb_build_object('returns', jsonb_agg(jsonb_build_object(
                'ticketId', t.id,
                'state', CASE WHEN r.state <> 'open' THEN r.state
                              WHEN is_on_offer(r) THEN 'offered'
                              ELSE 'waiting' END) ORDER BY line)))
            FROM returns r
            JOIN tickets t USING (order_id, line)
            WHERE order_id = p_order_id AND t.replaced_at = 'infinity'
              AND r.state IN ('open', 'sold', 'unsold'));
END
$$;
