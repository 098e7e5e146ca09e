-- What the buyer would get if void_tickets() refunded these tickets now (all that are valid, if
-- `p_ticket_ids` is null): their present prices, less what a reversal has given back already.
CREATE OR REPLACE FUNCTION refund_value(
    p_order_id uuid, p_ticket_ids uuid[] DEFAULT NULL, p_keeps_fee boolean DEFAULT false)
RETURNS bigint
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
BEGIN
    RETURN greatest(0,
        (SELECT sum(price - whole_fee(order_lines) * p_keeps_fee::integer)
         FROM tickets
         JOIN order_lines USING (order_id, line)
         WHERE order_id = p_order_id AND status = 'valid'
           AND (p_ticket_ids IS NULL OR id = ANY (p_ticket_ids)))
        - (SELECT coalesce(sum(greatest(0, taken_back(p) - (
                      SELECT coalesce(sum(waived + withheld), 0) FROM refunds WHERE payment_id = p.id))), 0)
           FROM order_payments(p_order_id) p
           WHERE EXISTS (SELECT FROM reversals WHERE payment_id = p.id)));
END
$$;
