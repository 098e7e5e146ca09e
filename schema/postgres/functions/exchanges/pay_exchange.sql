-- What sell() does with an order for a difference: it makes the change, if the order that it is for
-- is still as it was. The caller has locked the customer and `payer`. Returns null, or why the
-- payment must be refunded.
CREATE OR REPLACE FUNCTION pay_exchange(
    payer orders, p_is_real boolean, p_payment_id text, p_request_id text)
RETURNS text
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    change exchanges;
    the_order orders;
    refusal text;
BEGIN
    SELECT * INTO STRICT change FROM exchanges WHERE id = payer.id;
    SELECT * INTO STRICT the_order FROM orders WHERE id = change.order_id FOR NO KEY UPDATE;
    PERFORM FROM tickets WHERE order_id = the_order.id AND status = 'valid' ORDER BY line FOR NO KEY UPDATE;

    IF exchange_is_stale(payer) THEN
        PERFORM end_hold(payer) WHERE payer.status = 'PENDING';
        RETURN 'order_changed';
    END IF;

    -- The old places and the new are locked together, to keep to the order. The slot's row comes
    -- before both, and secure_places() says when it is needed.
    PERFORM make_places(payer.pool_key, jsonb_array_length(change.lines_after))
    WHERE payer.expires_at < clock_timestamp() + interval '20 seconds';
    PERFORM FROM places
    WHERE key = ANY (ARRAY(SELECT place_key FROM order_lines WHERE order_id IN (payer.id, the_order.id)))
      AND order_id IN (payer.id, the_order.id)
    ORDER BY key
    FOR NO KEY UPDATE;
    refusal := (secure_places(payer)).refusal;
    IF refusal IS NOT NULL THEN
        RETURN refusal;
    END IF;

    -- From here on it is only a payment and its receipt, so no slot's list or mail has it.
    UPDATE orders
    SET status = 'PAID', pool_key = NULL, email = NULL, changed_at = clock_timestamp(),
        receipt_number = CASE WHEN p_is_real THEN nextval('receipt_numbers') END
    WHERE id = payer.id;
    PERFORM end_pending_exchanges(the_order.id);

    -- A late payment may have won other places.
    SELECT jsonb_agg(l ORDER BY line) INTO change.lines_after FROM order_lines l WHERE order_id = payer.id;
    PERFORM make_exchange(the_order, change, payer.pool_key, p_payment_id, p_request_id);
    RETURN NULL;
END
$$;
