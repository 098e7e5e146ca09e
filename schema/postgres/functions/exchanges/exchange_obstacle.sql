-- Why an order cannot leave its slot, whatever the event's deadline; or null. An order has one
-- slot, so all its tickets move or none does.
CREATE OR REPLACE FUNCTION exchange_obstacle(the_order orders, p_by_staff boolean)
RETURNS text
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
DECLARE
    max_changes constant integer := 10; -- each sends mail, and may refund a payment
    valid_ids constant uuid[] :=
        ARRAY(SELECT id FROM tickets WHERE order_id = the_order.id AND status = 'valid');
BEGIN
    RETURN CASE
        WHEN NOT EXISTS (SELECT FROM pools WHERE key = the_order.pool_key AND is_slot)
            THEN 'not_timed_entry'
        WHEN cancellation_of(the_order.event_key, the_order.pool_key) IS NOT NULL
            THEN 'event_cancelled'
        WHEN valid_ids = '{}' THEN 'order_not_paid'
        WHEN EXISTS (SELECT FROM tickets WHERE order_id = the_order.id AND used_at IS NOT NULL)
            THEN 'ticket_used'
        WHEN p_by_staff THEN NULL
        WHEN the_order.office_payment IS NOT NULL THEN 'office_order'
        WHEN EXISTS (SELECT FROM tickets WHERE id = ANY (valid_ids) AND transfer_id IS NOT NULL)
             OR EXISTS (SELECT FROM transfers
                        WHERE order_id = the_order.id AND status = 'offered' AND ticket_ids <@ valid_ids
                          AND transfer_status(transfers) = 'offered')
            THEN 'ticket_transferred'
        WHEN returned_tickets(the_order.id) <> '{}' THEN 'ticket_returned'
        WHEN EXISTS (SELECT FROM order_payments(the_order.id) p WHERE taken_back(p) > 0)
            THEN 'payment_reversed'
        WHEN (SELECT count(made_at) FROM exchanges WHERE order_id = the_order.id) >= max_changes
            THEN 'too_many_exchanges'
    END;
END
$$;
