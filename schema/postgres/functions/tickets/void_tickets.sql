-- Voids those of a paid order's tickets that are valid (all, if `p_ticket_ids` is null), and frees
-- the customer's allowance. The caller has locked the customer and the order.
--
-- Their price is owed to the buyer only if `p_owes`, and less their fees if `p_keeps_fee`. Their
-- places go back on sale, except that the place of a ticket that has been checked in is occupied,
-- and so is blocked.
--
-- p_reason: operator, voided (by the operator, with no payout) or reversed.
-- `payment` is the order's own, or with `reversed` may be that of a dearer slot. The money comes out
-- of all the order's payments (see owe_back), and the caller then reconciles this one.
-- Returns the seats that were freed, or null if no ticket was valid.
CREATE OR REPLACE FUNCTION void_tickets(
    payment payments,
    p_ticket_ids uuid[],
    p_reason text,
    p_owes boolean,
    p_note text,
    p_request_id text,
    p_keeps_fee boolean DEFAULT false)
RETURNS json
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_order constant uuid := coalesce(
        (SELECT order_id FROM exchanges WHERE id = payment.order_id::uuid AND p_reason = 'reversed'),
        payment.order_id::uuid);
    others constant payments[] := ARRAY(SELECT p FROM order_payments(the_order) p WHERE id <> payment.id);
    waived text[] := '{}';
    voided record;
    new_refund uuid;
BEGIN
    -- The lock settles a race with the door.
    SELECT array_agg(id ORDER BY line) AS ticket_ids,
           array_agg(place_key) AS place_keys,
           coalesce(array_agg(place_key) FILTER (WHERE used_at IS NOT NULL), '{}') AS occupied,
           coalesce(json_agg(seat) FILTER (WHERE seat IS NOT NULL AND used_at IS NULL), '[]')
               AS freed_seats,
           sum(price)::bigint AS price,
           sum(CASE WHEN p_owes AND p_keeps_fee THEN fee ELSE 0 END)::bigint AS kept
    INTO voided
    FROM (SELECT t.id, line, t.place_key, used_at, seat, price, whole_fee(order_lines) AS fee
          FROM tickets t
          JOIN order_lines USING (order_id, line)
          WHERE order_id = the_order AND status = 'valid'
            AND (p_ticket_ids IS NULL OR t.id = ANY (p_ticket_ids))
          ORDER BY line
          FOR NO KEY UPDATE OF t) valid;
    IF voided.ticket_ids IS NULL THEN
        RETURN NULL;
    END IF;

    PERFORM wake_list(event_key, pool_key) FROM orders WHERE id = the_order;
    UPDATE places
    SET order_id = NULL, held_until = NULL,
        blocked = blocked OR key = ANY (voided.occupied),
        blocked_by_operator = blocked_by_operator OR key = ANY (voided.occupied)
    WHERE key = ANY (ARRAY(SELECT key FROM places
                           WHERE key = ANY (voided.place_keys) AND order_id = the_order
                           ORDER BY key
                           FOR NO KEY UPDATE));

    -- A chargeback of one payment leaves the others owed, unless the buyer has had their visit.
    IF NOT p_owes THEN
        waived := payment.id || ARRAY(SELECT id FROM unnest(others)
                                      WHERE p_reason <> 'reversed' OR voided.occupied <> '{}');
    END IF;
    new_refund := owe_back(the_order, voided.price, voided.kept, waived, p_reason, p_note, p_request_id);
    PERFORM end_pending_exchanges(the_order);
    PERFORM end_returns(the_order, voided.ticket_ids);

    UPDATE tickets
    SET status = 'void', refund_id = new_refund
    WHERE id = ANY (voided.ticket_ids);

    UPDATE orders
    SET quantity = quantity - cardinality(voided.ticket_ids),
        status = CASE WHEN quantity = cardinality(voided.ticket_ids) THEN 'REFUNDED' ELSE status END,
        changed_at = clock_timestamp()
    WHERE id = the_order;

    INSERT INTO outbox (topic, order_id, request_id, payload)
    VALUES ('ticket-voided', the_order, p_request_id,
            json_build_object('orderId', the_order,
                              'eventId', (SELECT id FROM events WHERE key = payment.event_key),
                              'ticketIds', voided.ticket_ids, 'refundId', new_refund,
                              'cause', p_reason));
    PERFORM reconcile_payment(other, p_request_id) FROM unnest(others) other;
    RETURN voided.freed_seats;
END
$$;
