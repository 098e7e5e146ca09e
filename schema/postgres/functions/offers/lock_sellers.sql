-- For confirm(), before any other row: locks the buyer of an offer and all whose returns it has, and
-- then their orders. Each kind is locked in one order, so two fans who buy each other's tickets at
-- the same moment do not deadlock. Returns the buyer's key.
CREATE OR REPLACE FUNCTION lock_sellers(p_offer_id uuid, p_buyer bigint)
RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    order_ids constant uuid[] := p_offer_id || ARRAY(SELECT order_id FROM returns WHERE offer_id = p_offer_id);
BEGIN
    PERFORM FROM customers
    WHERE key = ANY (ARRAY(SELECT customer_key FROM orders WHERE id = ANY (order_ids)))
    ORDER BY key
    FOR NO KEY UPDATE;
    PERFORM FROM orders WHERE id = ANY (order_ids) ORDER BY id::text FOR NO KEY UPDATE; -- as the door does
    RETURN p_buyer;
END
$$;
