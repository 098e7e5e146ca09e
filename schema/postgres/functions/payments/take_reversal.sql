-- Records that some or all of a payment was taken back or, with `p_restored`, that the money
-- has returned to the operator. Being restored is final, whichever notice comes first.
--
-- `p_order_id` is null for Stripe's, which name only the payment. One whose payment is unknown is
-- kept, since confirm() may hear of that next.
--
-- outcome: reversed, restored, payment_id_reused, or null if Stripe's is not known to be ours.
-- The other columns tell the gate which claims to give back.
CREATE OR REPLACE FUNCTION take_reversal(
    p_order_id text,
    p_order_uuid uuid, -- null if the id cannot be an order's
    p_payment_id text,
    p_amount bigint,
    p_currency text,
    p_restored boolean,
    p_request_id text,
    p_kind text,
    p_reference text,
    OUT order_id text,
    OUT outcome text,
    OUT reason text,
    OUT repeated boolean,
    OUT event_id text,
    OUT tour_id text,
    OUT customer_id text,
    OUT customer_is_guest boolean,
    OUT claimant text,
    OUT freed_seats json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    payment constant payments := lock_payment(p_payment_id);
    named_event constant integer := (SELECT event_key FROM orders WHERE id = p_order_uuid);
BEGIN
    order_id := coalesce(p_order_id, payment.order_id);

    IF p_order_id IS NOT NULL
       AND EXISTS (SELECT FROM payments p
                   WHERE id = p_payment_id
                     AND (p.order_id, currency) <> (p_order_id, p_currency)) THEN
        INSERT INTO payment_conflicts (payment_id, order_id, amount, currency, status, event_key,
                                       received_at)
        VALUES (p_payment_id, p_order_id, p_amount, p_currency,
                CASE WHEN p_restored THEN 'restored' ELSE 'reversed' END, named_event,
                clock_timestamp())
        ON CONFLICT DO NOTHING;
        outcome := 'payment_id_reused';
        RETURN;
    END IF;

    INSERT INTO reversals AS known (payment_id, reference, kind, order_id, event_key, amount,
                                    currency, received_at, restored_at, unmatched, flagged)
    VALUES (p_payment_id, p_reference, p_kind, take_reversal.order_id, named_event, p_amount,
            p_currency, clock_timestamp(), CASE WHEN p_restored THEN clock_timestamp() END,
            p_restored, p_order_id IS NOT NULL AND NOT p_restored)
    ON CONFLICT (payment_id, reference) DO UPDATE
    SET restored_at = coalesce(known.restored_at, excluded.restored_at),
        unmatched = false, flagged = false, dismissed = false
    WHERE CASE WHEN p_restored THEN known.restored_at IS NULL ELSE known.unmatched END;
    repeated := NOT FOUND;

    IF repeated THEN
        PERFORM wait_for_standby();
    ELSIF payment.id IS NOT NULL THEN
        freed_seats := reconcile_payment(payment, p_request_id);
    END IF;

    IF order_id IS NOT NULL THEN
        outcome := CASE WHEN p_restored THEN 'restored' ELSE 'reversed' END;
    END IF;
    IF freed_seats IS NOT NULL THEN
        SELECT e.id, tour_of(e.key), c.id, c.is_guest, coalesce(o.idempotency_key, o.id::text)
        INTO STRICT event_id, tour_id, customer_id, customer_is_guest, claimant
        FROM orders o
        JOIN customers c ON c.key = o.customer_key
        JOIN events e ON e.key = o.event_key
        WHERE o.id = (SELECT coalesce(exchange_of, id) FROM orders WHERE id = payment.order_id::uuid);
    END IF;
END
$$;
