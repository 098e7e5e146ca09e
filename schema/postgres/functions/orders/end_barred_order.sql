-- For bar(), which has locked the order: cancels it if it can still be paid, and else voids its
-- tickets. A ticket that has come in stays, and so does one whose show or visit is over, since a
-- refund for those would be a gift. With `p_keeps_given`, so does one that a friend has accepted.
--
-- `report` is null if there was nothing to do. The other columns are for the gate.
CREATE OR REPLACE FUNCTION end_barred_order(
    p_order_id uuid, p_pay_out boolean, p_keeps_given boolean, p_request_id text,
    OUT report jsonb, OUT places_owned integer, OUT freed_seats json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    at constant timestamptz := clock_timestamp();
    the_order orders;
    ticket_ids uuid[];
    given integer := 0;
    held integer := 0;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id;

    -- The two minutes are those of regain_places().
    IF the_order.status = 'PENDING'
            OR the_order.status = 'EXPIRED' AND the_order.expires_at + interval '2 minutes' >= at THEN
        IF the_order.status = 'PENDING' THEN
            freed_seats := (end_hold(the_order)).freed_seats;
        END IF;
        UPDATE orders SET status = 'CANCELLED', changed_at = clock_timestamp() WHERE id = p_order_id;
        PERFORM record_action('order.cancel', NULL, p_order_id,
                              jsonb_build_object('status', the_order.status),
                              jsonb_build_object('status', 'CANCELLED'));
        held := the_order.quantity;
        places_owned := 0;
    ELSE
        -- The lock settles a race with the door.
        SELECT array_agg(id ORDER BY line), count(transfer_id) INTO ticket_ids, given
        FROM (SELECT id, line, transfer_id
              FROM tickets
              WHERE order_id = p_order_id AND status = 'valid' AND used_at IS NULL
                AND (transfer_id IS NULL OR NOT p_keeps_given)
                AND at < coalesce((SELECT last_entry_at FROM pools WHERE key = the_order.pool_key),
                                  (SELECT event_end(events) FROM events WHERE key = the_order.event_key))
              ORDER BY line
              FOR NO KEY UPDATE) unused;
        IF ticket_ids IS NULL THEN
            RETURN;
        END IF;
        SELECT r.places_owned, r.freed_seats INTO places_owned, freed_seats
        FROM refund(p_order_id, ticket_ids, p_pay_out, false, NULL, p_request_id, false, false) r;
    END IF;

    PERFORM publish_change('barred', the_order.event_key, p_order_id,
                           jsonb_build_object('ticketIds', ticket_ids), p_request_id);
    report := order_summary(p_order_id) || jsonb_build_object(
        'orderId', p_order_id,
        'guest', (SELECT is_guest FROM customers WHERE key = the_order.customer_key),
        'tickets', coalesce(cardinality(ticket_ids), 0),
        'givenTickets', given,
        'heldPlaces', held,
        'currency', the_order.currency,
        -- What a changed visit cost extra was paid on another order of this customer.
        'refund', (SELECT coalesce(sum(r.amount), 0)
                   FROM orders o
                   JOIN payments p ON p.order_id = o.id::text AND p.outcome = 'applied'
                   JOIN refunds r ON r.payment_id = p.id
                   WHERE o.customer_key = the_order.customer_key AND r.created_at >= at));
END
$$;
