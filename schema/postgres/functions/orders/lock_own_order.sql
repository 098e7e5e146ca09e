-- Locks an order and its customer for its buyer, and returns it. Null if it is not the caller's.
CREATE OR REPLACE FUNCTION lock_own_order(
    p_order_id uuid, p_customer_id text, p_is_guest boolean, p_order_key text)
RETURNS orders
LANGUAGE plpgsql AS $$
DECLARE
    the_order orders;
    owner customers;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id;
    SELECT * INTO owner FROM customers WHERE key = the_order.customer_key;
    -- A stranger takes no lock. The key is checked again under it, since it may have just changed.
    IF may_see_order(the_order, owner, p_customer_id, p_is_guest, p_order_key) THEN
        PERFORM FROM customers WHERE key = owner.key FOR NO KEY UPDATE;
        SELECT * INTO the_order FROM orders WHERE id = p_order_id FOR NO KEY UPDATE;
    END IF;
    RETURN CASE WHEN may_see_order(the_order, owner, p_customer_id, p_is_guest, p_order_key)
                THEN the_order END;
END
$$;
