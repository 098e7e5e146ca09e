-- The `may.return` of a paid order: until when, which tickets, and what they would bring if all sold.
-- Null if none can be handed back. The box office's orders cannot, since no refund reaches cash.
CREATE OR REPLACE FUNCTION return_terms(the_order orders, event events)
RETURNS jsonb
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    ends_at constant timestamptz := returns_end(event, the_order.pool_key);
BEGIN
    IF ends_at <= clock_timestamp() OR the_order.office_payment IS NOT NULL THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT jsonb_build_object('until', rfc3339(nullif(ends_at, 'infinity')),
                                      'ticketIds', array_agg(id ORDER BY line),
                                      'amount', refund_value(the_order.id, array_agg(id)))
            FROM tickets
            WHERE order_id = the_order.id AND status = 'valid' AND used_at IS NULL AND transfer_id IS NULL
              AND id <> ALL (returned_tickets(the_order.id))
              AND id NOT IN (SELECT unnest(ticket_ids) FROM transfers t
                             WHERE order_id = the_order.id AND transfer_status(t) = 'offered')
            HAVING count(*) > 0);
END
$$;
