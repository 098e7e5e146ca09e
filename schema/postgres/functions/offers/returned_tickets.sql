-- Those of an order's tickets that have been handed back, and wait for a buyer.
CREATE OR REPLACE FUNCTION returned_tickets(p_order_id uuid)
RETURNS uuid[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT t.id
                 FROM returns r
                 JOIN tickets t USING (order_id, line)
                 WHERE order_id = p_order_id AND r.state = 'open' AND t.status = 'valid'
                 ORDER BY line);
END
$$;
