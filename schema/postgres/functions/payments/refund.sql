-- Voids a paid order's tickets for the operator (all, if `p_ticket_ids` is null): see void_tickets().
-- A ticket that is void already is passed over, so a repeat owes nothing more. `p_resell` puts the
-- places of used tickets back on sale too, also if an earlier call voided them.
--
-- outcome: refunded (body: the order), no_order, order_not_paid, no_tickets (body: the order that has
-- them), unknown_ticket (body: the ids), or, if `p_only_if_valid` and one is void, already_void.
-- The other columns tell the gate which claims to give back, and how many places the order keeps.
CREATE OR REPLACE FUNCTION refund(
    p_order_id uuid,
    p_ticket_ids uuid[],
    p_pay_out boolean,
    p_resell boolean,
    p_note text,
    p_request_id text,
    p_keep_fee boolean,
    p_only_if_valid boolean,
    p_cause text DEFAULT 'operator', -- of a payout
    OUT outcome text,
    OUT body json,
    OUT event_id text,
    OUT tour_id text,
    OUT customer_id text,
    OUT customer_is_guest boolean,
    OUT claimant text,
    OUT places_owned integer,
    OUT freed_seats json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_order orders;
    payment payments;
    unblocked bigint[];
    were_valid uuid[];
BEGIN
    IF p_resell THEN -- it unblocks places
        PERFORM lock_stock(e.id)
        FROM orders o JOIN events e ON e.key = event_key
        WHERE o.id = p_order_id;
    END IF;
    SELECT id, is_guest INTO customer_id, customer_is_guest
    FROM customers
    WHERE key = (SELECT customer_key FROM orders WHERE id = p_order_id)
    FOR NO KEY UPDATE;
    SELECT * INTO the_order FROM orders WHERE id = p_order_id FOR NO KEY UPDATE;

    SELECT json_agg(asked) INTO body
    FROM unnest(p_ticket_ids) asked
    WHERE NOT EXISTS (SELECT FROM tickets WHERE id = asked AND order_id = p_order_id);
    outcome := CASE
        WHEN the_order.id IS NULL OR NOT may_work_on_order(p_order_id) THEN 'no_order'
        WHEN the_order.status NOT IN ('PAID', 'REFUNDED') THEN 'order_not_paid'
        WHEN the_order.exchange_of IS NOT NULL THEN 'no_tickets'
        WHEN body IS NOT NULL THEN 'unknown_ticket'
        WHEN p_only_if_valid AND EXISTS (
            SELECT FROM tickets asked
            JOIN tickets latest USING (order_id, line)
            WHERE order_id = p_order_id AND (p_ticket_ids IS NULL OR asked.id = ANY (p_ticket_ids))
              AND latest.replaced_at = 'infinity' AND latest.status = 'void') THEN 'already_void'
        ELSE 'refunded'
    END;
    IF outcome <> 'refunded' THEN
        body := coalesce(to_json(the_order.exchange_of), body);
        RETURN;
    END IF;

    -- A ticket that was replaced since the operator read the order stands for its order line.
    IF p_ticket_ids IS NOT NULL THEN
        p_ticket_ids := ARRAY(SELECT same_line.id
                              FROM tickets asked
                              JOIN tickets same_line USING (order_id, line)
                              WHERE order_id = p_order_id AND asked.id = ANY (p_ticket_ids));
    END IF;

    SELECT id INTO STRICT event_id FROM events WHERE key = the_order.event_key;
    tour_id := tour_of(the_order.event_key);
    claimant := coalesce(the_order.idempotency_key, the_order.id::text);
    SELECT * INTO STRICT payment
    FROM payments
    WHERE order_id = p_order_id::text AND payments.outcome = 'applied';

    -- The steps below each lock some of the order's places, so all are locked first, in order.
    PERFORM FROM places
    WHERE key = ANY (ARRAY(SELECT place_key FROM tickets WHERE order_id = p_order_id))
    ORDER BY key
    FOR NO KEY UPDATE;

    were_valid := ARRAY(SELECT id FROM tickets WHERE order_id = p_order_id AND status = 'valid');
    freed_seats := void_tickets(payment, p_ticket_ids,
                                CASE WHEN p_pay_out THEN p_cause ELSE 'voided' END, p_pay_out,
                                p_note, p_request_id, p_keep_fee);
    PERFORM reconcile_payment(payment, p_request_id);

    IF p_resell THEN
        WITH resold AS (
            UPDATE places
            SET blocked = false, blocked_by_operator = false
            WHERE blocked AND key = ANY (ARRAY(
                SELECT place_key FROM tickets
                WHERE order_id = p_order_id AND status = 'void' AND used_at IS NOT NULL
                  AND (p_ticket_ids IS NULL OR id = ANY (p_ticket_ids))))
            RETURNING key, seat
        )
        SELECT to_json(ARRAY(SELECT seat FROM resold WHERE seat IS NOT NULL
                             UNION ALL
                             SELECT json_array_elements_text(freed_seats))),
               ARRAY(SELECT key FROM resold)
        INTO freed_seats, unblocked;
        PERFORM note_section_prices(the_order.event_key, unblocked);
        UPDATE orders SET changed_at = clock_timestamp() WHERE id = p_order_id; -- for stock()
    END IF;
    PERFORM record_refund(the_order, were_valid, cardinality(unblocked), p_note);
    SELECT order_staff_view(orders), quantity INTO body, places_owned
    FROM orders
    WHERE id = p_order_id;
END
$$;
