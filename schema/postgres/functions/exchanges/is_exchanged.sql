-- Whether an order has ever moved to another slot.
CREATE OR REPLACE FUNCTION is_exchanged(p_order_id uuid)
RETURNS boolean
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
BEGIN
    RETURN EXISTS (SELECT FROM exchanges WHERE order_id = p_order_id AND made_at IS NOT NULL);
END
$$;
