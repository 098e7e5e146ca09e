-- Sells an order its places, whole or not at all: the tickets and the outbox row go in together.
-- The caller has locked the customer and the order, which is PENDING or EXPIRED, and has checked
-- the amount. Returns null, or why the payment must be refunded.
CREATE OR REPLACE FUNCTION sell(
    the_order orders, p_event_id text, p_is_real boolean, p_payment_id text, p_request_id text)
RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    reference constant text := order_reference(the_order.serial);
    at timestamptz := clock_timestamp();
    -- Nobody can take the places of a hold that has a while to run, so updating them is lock enough.
    -- The margin is for that wait. A code's use must be locked after the places.
    is_safe constant boolean :=
        the_order.status = 'PENDING' AND the_order.expires_at > at + interval '10 seconds'
        AND the_order.office_payment IS NULL AND the_order.promo_code IS NULL AND NOT is_offer(the_order);
    secured record;
    receipt bigint;
    is_whole boolean;
BEGIN
    IF the_order.exchange_of IS NOT NULL THEN
        RETURN pay_exchange(the_order, p_is_real, p_payment_id, p_request_id);
    END IF;
    IF NOT is_safe THEN
        IF the_order.takes_returns THEN
            secured := sell_returns(the_order, p_request_id);
        ELSE
            secured := secure_places(the_order);
        END IF;
        IF secured.refusal IS NOT NULL THEN
            RETURN secured.refusal;
        END IF;
        at := secured.at;
        the_order.limit_applied := greatest(the_order.limit_applied, secured.limit_applied);
        IF is_offer(the_order) THEN
            UPDATE requests SET state = 'bought', changed_at = at WHERE order_id = the_order.id;
        END IF;
    END IF;
    receipt := CASE WHEN p_is_real THEN nextval('receipt_numbers') END;

    WITH lines AS (
        SELECT line, place_key,
               (gen_random_uuid(), seat, section, row_label, number, slot, tier, price, face_value,
                discount, fee, tax, ticket_reference(reference, line))::issued_ticket AS ticket
        FROM order_lines
        WHERE order_id = the_order.id
        ORDER BY line
    ), sold AS (
        UPDATE places
        SET order_id = the_order.id, held_until = 'infinity'
        WHERE key = ANY (ARRAY(SELECT place_key FROM lines))
          AND (order_id = the_order.id OR NOT is_safe)
        RETURNING true
    ), paid AS (
        UPDATE orders
        SET status = 'PAID', limit_applied = the_order.limit_applied, changed_at = at,
            receipt_number = receipt
        WHERE id = the_order.id
    ), issued AS (
        INSERT INTO tickets (id, order_id, line, place_key)
        SELECT (ticket)."ticketId", the_order.id, line, place_key FROM lines
    )
    INSERT INTO outbox (topic, order_id, request_id, payload)
    VALUES ('ticket-issued', the_order.id, p_request_id,
            to_json((the_order.id, p_event_id, p_payment_id, the_order.total, the_order.currency,
                     rfc3339(at), ARRAY(SELECT ticket FROM lines), reference, receipt,
                     the_order.tax, the_order.promo_code)::ticket_issued_message))
    RETURNING cardinality(ARRAY(SELECT * FROM sold)) = the_order.quantity INTO is_whole;

    IF NOT is_whole THEN
        RAISE 'held places changed under a payment' USING ERRCODE = 'OS001';
    END IF;
    RETURN NULL;
END
$$;
