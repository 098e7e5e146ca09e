-- Takes a payment notice, once. It never raises to refuse, since the rollback would erase the
-- record of the money: whatever cannot be applied is stored with a refund due.
--
-- outcome: applied, refundDue, reversed, released, ignored, or payment_id_reused. The columns after
-- `reason` let the caller end the buyer's turn, or give the gate its claims back.
CREATE OR REPLACE FUNCTION confirm(
    p_order_id text,
    p_order_uuid uuid, -- null if the id cannot be an order's
    p_payment_id text,
    p_amount bigint,
    p_currency text,
    p_status text,
    p_request_id text,
    p_provider text DEFAULT 'notice',
    OUT outcome text,
    OUT reason text,
    OUT repeated boolean,
    OUT event_id text,
    OUT tour_id text,
    OUT customer_id text,
    OUT customer_is_guest boolean,
    OUT turn_number bigint,
    OUT claimant text,
    OUT places_owned integer,
    OUT owned_until_ms bigint, -- the slot's last entry, or 0
    OUT freed_seats json)
LANGUAGE plpgsql AS $$
DECLARE
    -- Notices with one id may name different orders, so no row could keep them apart.
    locked constant boolean := pg_advisory_xact_lock(7004, hashtext(p_payment_id)) IS NULL;
    the_order orders;
    known payments;
    payment payments;
    seen record;
    is_rehearsal boolean;
BEGIN
    SELECT id, is_guest, (SELECT id FROM events WHERE key = scope_key AND is_real(events))
    INTO customer_id, customer_is_guest, event_id
    FROM customers
    WHERE key = (SELECT CASE WHEN takes_returns THEN lock_sellers(id, customer_key) ELSE customer_key END
                 FROM orders WHERE id = p_order_uuid)
    FOR NO KEY UPDATE;

    SELECT (SELECT orders FROM orders WHERE id = p_order_uuid FOR NO KEY UPDATE) AS the_order,
           EXISTS (SELECT FROM payments WHERE id = p_payment_id) AS is_known,
           EXISTS (SELECT FROM reversals WHERE payment_id = p_payment_id) AS has_reversals
    INTO seen;
    the_order := seen.the_order;
    repeated := seen.is_known;

    -- The customer's row named no real event: it is a tour's, a rehearsal's, or there is none.
    IF event_id IS NULL THEN
        SELECT id, tour_of(key), nullif(NOT is_real(events), false)
        INTO event_id, tour_id, is_rehearsal
        FROM events
        WHERE key = the_order.event_key;

        -- Real money pays only for a real event. Otherwise the order counts as unknown, so the
        -- payment is owed back, and is not deleted with that event.
        IF is_rehearsal AND p_provider <> 'free' AND is_real_payment(p_payment_id) THEN
            the_order := NULL;
            event_id := NULL;
        END IF;
    END IF;

    turn_number := the_order.turn_number;
    claimant := coalesce(the_order.idempotency_key, the_order.id::text);
    places_owned := the_order.quantity;
    owned_until_ms := 0::bigint;
    IF the_order.pool_key IS NOT NULL THEN
        SELECT extract(epoch FROM nullif(last_entry_at, 'infinity')) * 1000 INTO owned_until_ms
        FROM pools
        WHERE key = the_order.pool_key;
        owned_until_ms := coalesce(owned_until_ms, 0); -- the area may be gone
    END IF;

    IF repeated THEN
        PERFORM wait_for_standby();
        SELECT * INTO known FROM payments WHERE id = p_payment_id ORDER BY status <> p_status;

        IF (known.order_id, known.amount, known.currency) <> (p_order_id, p_amount, p_currency) THEN
            INSERT INTO payment_conflicts (payment_id, order_id, amount, currency, status,
                                           event_key, received_at)
            VALUES (p_payment_id, p_order_id, p_amount, p_currency, p_status, the_order.event_key,
                    clock_timestamp())
            ON CONFLICT DO NOTHING;
            outcome := 'payment_id_reused';
            repeated := false;
            RETURN;
        ELSIF known.status = p_status THEN
            outcome := known.outcome;
            reason := known.reason;
            RETURN;
        END IF;
        repeated := false;
    END IF;

    reason := CASE
        WHEN the_order.id IS NULL THEN 'unknown_order'
        WHEN the_order.status IN ('PAID', 'REFUNDED') THEN 'already_paid'
        WHEN the_order.status = 'CANCELLED' THEN 'order_cancelled'
    END;

    IF seen.has_reversals AND p_status = 'succeeded' THEN -- they came before this notice
        SELECT p_payment_id, p_amount, p_currency INTO payment.id, payment.amount, payment.currency;
        IF taken_back(payment) >= greatest(p_amount, 1) THEN
            outcome := 'reversed';
        END IF;
    END IF;

    IF outcome = 'reversed' THEN
        reason := 'payment_reversed';
        IF the_order.status = 'PENDING' AND the_order.office_payment IS NULL THEN
            SELECT * INTO the_order.status, freed_seats FROM end_hold(the_order);
        END IF;
    ELSIF p_status = 'succeeded' THEN
        reason := CASE
            WHEN reason IS NOT NULL THEN reason
            WHEN p_currency <> the_order.currency THEN 'wrong_currency'
            WHEN p_amount <> the_order.total THEN 'wrong_amount'
            ELSE sell(the_order, event_id, is_rehearsal IS NULL, p_payment_id, p_request_id)
        END;
        outcome := CASE WHEN reason IS NULL THEN 'applied' ELSE 'refundDue' END;
    ELSE
        IF known.id IS NOT NULL THEN
            reason := coalesce(reason, 'payment_succeeded'); -- the success overtook this failure
        ELSIF the_order.status = 'PENDING' AND the_order.office_payment = 'invoice' THEN
            reason := 'invoice'; -- only staff or its due date end it
        ELSIF the_order.status = 'PENDING' THEN
            SELECT * INTO the_order.status, freed_seats FROM end_hold(the_order);
        END IF;
        IF the_order.status = 'EXPIRED' THEN
            reason := coalesce(reason, 'order_expired');
        END IF;
        outcome := CASE WHEN reason IS NULL THEN 'released' ELSE 'ignored' END;
    END IF;

    INSERT INTO payments (id, status, order_id, event_key, amount, currency, outcome, reason,
                          provider, received_at)
    VALUES (p_payment_id, p_status, p_order_id, the_order.event_key, p_amount, p_currency,
            confirm.outcome, confirm.reason, p_provider, clock_timestamp());

    IF outcome = 'refundDue' OR (seen.has_reversals AND p_status = 'succeeded') THEN
        SELECT * INTO STRICT payment FROM payments WHERE id = p_payment_id AND status = p_status;
        IF outcome = 'refundDue' AND reason <> 'already_paid'
                AND cancellation_of(the_order.event_key, the_order.pool_key) IS NOT NULL THEN
            reason := 'event_cancelled';
            UPDATE payments SET reason = confirm.reason WHERE id = p_payment_id AND status = p_status;
        END IF;
        IF outcome <> 'applied' THEN
            PERFORM owe_refund(payment, p_amount, reason, p_request_id);
        END IF;
        PERFORM reconcile_payment(payment, p_request_id);
    END IF;
END
$$;
