-- What an order's document gains once it has moved: its changes, the `total` of its lines as they are
-- now, and the `net` of all its payments. Empty if it never has.
CREATE OR REPLACE FUNCTION exchanges_json(the_order orders)
RETURNS jsonb
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
BEGIN
    IF NOT is_exchanged(the_order.id) THEN
        RETURN '{}';
    END IF;
    RETURN (
        SELECT jsonb_build_object(
            'exchanges', jsonb_agg(jsonb_build_object(
                'formerSlot', lines_before #> '{0,slot}', 'slot', lines_after #> '{0,slot}',
                'at', rfc3339(made_at), 'difference', difference,
                'orderId', CASE WHEN difference > 0 THEN id END) ORDER BY made_at),
            'total', the_order.total + sum(difference),
            'net', (SELECT sum(amount - taken_back(p)
                               - (SELECT coalesce(sum(amount), 0) FROM refunds WHERE payment_id = p.id))
                    FROM order_payments(the_order.id) p))
        FROM exchanges
        WHERE order_id = the_order.id AND made_at IS NOT NULL);
END
$$;
