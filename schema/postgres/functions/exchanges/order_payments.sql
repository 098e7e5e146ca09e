-- The payments that paid for an order's tickets: its own, and one for each move to a dearer slot.
CREATE OR REPLACE FUNCTION order_payments(p_order_id uuid)
RETURNS SETOF payments
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
BEGIN
    RETURN QUERY
    SELECT * FROM payments
    WHERE outcome = 'applied'
      AND order_id = ANY (p_order_id::text
                          || ARRAY(SELECT id::text FROM exchanges WHERE order_id = p_order_id));
END
$$;
