-- Swaps an order's places, lines and tickets, and owes the difference if it is below zero. The caller
-- has locked the customer, the order, its tickets and the new places, and has dealt with any payment.
CREATE OR REPLACE FUNCTION make_exchange(
    the_order orders, INOUT change exchanges, p_pool_key integer, p_payment_id text, p_request_id text)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    former_slot constant text := change.lines_before #>> '{0,slot}';
    new_slot constant text := change.lines_after #>> '{0,slot}';
    new_ids uuid[];
BEGIN
    PERFORM wake_list(the_order.event_key, the_order.pool_key);
    UPDATE places
    SET order_id = NULL, held_until = NULL
    WHERE key = ANY (ARRAY(SELECT place_key FROM tickets WHERE order_id = the_order.id AND status = 'valid'));

    WITH moved AS (
        UPDATE order_lines l
        SET (place_key, slot, price_version, price, face_value, discount, fee, tax, fee_tax)
            = (n.place_key, n.slot, n.price_version, n.price, n.face_value, n.discount, n.fee, n.tax,
               n.fee_tax)
        FROM jsonb_populate_recordset(NULL::order_lines, change.lines_after) n
        WHERE l.order_id = the_order.id AND l.line = n.line
        RETURNING l.place_key
    )
    UPDATE places
    SET order_id = the_order.id, held_until = 'infinity'
    WHERE key = ANY (ARRAY(SELECT place_key FROM moved));

    -- The old tickets die while the order still names their slot, which the door's list reads.
    new_ids := replace_tickets(
        the_order, ARRAY(SELECT id FROM tickets WHERE order_id = the_order.id), 'exchanged', p_request_id);
    UPDATE orders
    SET pool_key = p_pool_key, changed_at = clock_timestamp(),
        email_change_id = change.id -- so that the new tickets are mailed once they are signed
    WHERE id = the_order.id;
    -- Staff may revive a visit that was over, and so had stopped counting towards the limit.
    UPDATE orders
    SET limit_applied = owned.places
    FROM customer_places(the_order.customer_key, clock_timestamp()) owned
    WHERE id = the_order.id AND office_payment IS NULL AND limit_applied < owned.places;
    UPDATE mails SET status = 'dropped', sender = NULL
    WHERE order_id = the_order.id AND kind = 'tickets' AND status = 'due';

    IF change.difference < 0 THEN
        change.refund_id := owe_back(the_order.id, -change.difference, 0, '{}', 'exchanged', NULL,
                                     p_request_id);
    END IF;
    UPDATE exchanges
    SET made_at = clock_timestamp(), refund_id = change.refund_id
    WHERE id = change.id
    RETURNING * INTO change;
    PERFORM reconcile_payment(p, p_request_id) FROM order_payments(the_order.id) p;

    PERFORM publish_change('exchanged', the_order.event_key, the_order.id, jsonb_build_object(
        'exchangeId', change.id, 'ticketIds', new_ids, 'formerSlot', former_slot, 'slot', new_slot,
        'difference', change.difference, 'paymentId', p_payment_id),
        p_request_id);
    PERFORM record_action('order.move', NULL, the_order.id, jsonb_build_object('slot', former_slot),
                          jsonb_build_object('slot', new_slot));
END
$$;
