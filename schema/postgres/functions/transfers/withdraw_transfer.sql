-- The buyer takes back an offer. A repeat changes nothing.
-- outcome: withdrawn (body: the transfer), no_order, no_transfer, or transfer_accepted.
CREATE OR REPLACE FUNCTION withdraw_transfer(
    p_order_id uuid, p_customer_id text, p_is_guest boolean, p_order_key text,
    p_transfer_id uuid, p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_order orders;
    owner customers;
    transfer transfers;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id FOR NO KEY UPDATE;
    SELECT * INTO owner FROM customers WHERE key = the_order.customer_key;
    SELECT * INTO transfer FROM transfers WHERE id = p_transfer_id AND order_id = p_order_id;
    outcome := CASE
        WHEN NOT may_see_order(the_order, owner, p_customer_id, p_is_guest, p_order_key)
            THEN 'no_order'
        WHEN transfer.id IS NULL THEN 'no_transfer'
        WHEN transfer.status = 'accepted' THEN 'transfer_accepted'
        ELSE 'withdrawn'
    END;
    IF outcome = 'withdrawn' THEN
        PERFORM end_transfer(the_order, transfer, 'buyer', p_request_id)
        WHERE transfer.status = 'offered';
        SELECT transfer_json(t) INTO body FROM transfers t WHERE id = p_transfer_id;
    END IF;
END
$$;
