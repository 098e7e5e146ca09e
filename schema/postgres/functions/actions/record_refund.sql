-- Records what refund() has done to an order, given the order and its valid tickets as they were.
-- The refund's note is the reason, unless the request gave another.
CREATE OR REPLACE FUNCTION record_refund(
    former orders, p_were_valid uuid[], p_resold integer, p_note text)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM record_action(
        CASE WHEN voided.tickets IS NULL THEN 'order.resell'
             WHEN refund.reason = 'voided' THEN 'order.void'
             ELSE 'order.refund' END,
        NULL, former.id,
        jsonb_build_object('status', former.status, 'quantity', former.quantity),
        jsonb_strip_nulls(jsonb_build_object(
            'about', jsonb_build_object('tickets', voided.tickets),
            'status', present.status, 'quantity', present.quantity,
            'amount', nullif(refund.amount, 0), 'feeKept', nullif(refund.kept, 0),
            'resold', nullif(p_resold, 0))),
        p_note)
    FROM orders present,
         (SELECT array_agg(ticket_reference(order_reference(former.serial), line) ORDER BY line)
                     AS tickets,
                 (array_agg(refund_id))[1] AS refund_id
          FROM tickets
          WHERE order_id = former.id AND id = ANY (p_were_valid) AND status = 'void') voided
    LEFT JOIN whole_refund(voided.refund_id) refund ON true
    WHERE present.id = former.id;
END
$$;
