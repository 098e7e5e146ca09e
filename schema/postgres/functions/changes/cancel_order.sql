-- One order's part of a cancellation, for run_changes(): voids its tickets, and owes all that was
-- paid for them, with the fees. Each holder gets one mail, which is the refund's.
CREATE OR REPLACE FUNCTION cancel_order(change changes, the_order orders, p_request_id text)
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    payment payments;
    ticket_ids uuid[];
    the_refund uuid;
BEGIN
    -- It may have been refunded meanwhile, or have moved to a slot that goes ahead.
    IF the_order.status <> 'PAID' OR cancellation_of(the_order.event_key, the_order.pool_key) IS NULL THEN
        RETURN;
    END IF;
    SELECT * INTO STRICT payment
    FROM payments
    WHERE order_id = the_order.id::text AND outcome = 'applied';
    ticket_ids := ARRAY(SELECT id FROM tickets
                        WHERE order_id = the_order.id AND status = 'valid'
                          AND (used_at IS NULL OR change.details @> '{"refundUsed": true}'));

    PERFORM void_tickets(payment, ticket_ids, 'event_cancelled', true, NULL, p_request_id);
    PERFORM reconcile_payment(payment, p_request_id);
    the_refund := (SELECT refund_id FROM tickets WHERE id = ticket_ids[1]);
    UPDATE refunds SET change_id = change.id WHERE id = the_refund;
    UPDATE refunds SET change_id = change.id WHERE part_of = the_refund;

    -- owe_mails() will find these there already. It would not have marked them as bulk.
    INSERT INTO mails (order_id, transfer_id, kind, about, request_id, is_bulk)
    SELECT the_order.id, holder, CASE WHEN holder IS NULL THEN 'refund' ELSE 'transfer_loss' END,
           the_refund, p_request_id, true
    FROM (SELECT transfer_id FROM tickets WHERE id = ANY (ticket_ids) AND transfer_id IS NOT NULL
          UNION
          SELECT NULL WHERE the_order.email IS NOT NULL) told (holder)
    WHERE the_refund IS NOT NULL AND (SELECT is_real(events) FROM events WHERE key = the_order.event_key);
END
$$;
