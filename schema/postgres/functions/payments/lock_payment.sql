-- Takes the locks under which a payment's reversals and refunds change: its id, its customer and
-- its order. Returns the payment, or nulls if none has succeeded under this id.
CREATE OR REPLACE FUNCTION lock_payment(p_payment_id text)
RETURNS payments
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    payment payments;
BEGIN
    PERFORM pg_advisory_xact_lock(7004, hashtext(p_payment_id));
    SELECT * INTO payment FROM payments WHERE id = p_payment_id AND status = 'succeeded';

    IF payment.event_key IS NOT NULL THEN -- else it named no order of ours
        PERFORM FROM customers
        WHERE key = (SELECT customer_key FROM orders WHERE id = payment.order_id::uuid)
        FOR NO KEY UPDATE;
        PERFORM FROM orders WHERE id = payment.order_id::uuid FOR NO KEY UPDATE;
        PERFORM FROM orders -- the one whose tickets it pays for, if that is another
        WHERE id = (SELECT order_id FROM exchanges WHERE id = payment.order_id::uuid)
        FOR NO KEY UPDATE;
    END IF;
    RETURN payment;
END
$$;
