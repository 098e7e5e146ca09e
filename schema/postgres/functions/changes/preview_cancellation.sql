-- What cancel_event() would void, owe and end, if it ran now.
CREATE OR REPLACE FUNCTION preview_cancellation(event events, p_scope text, p_refunds_used boolean)
RETURNS jsonb
LANGUAGE sql STABLE
SET jit = off
AS $$
    WITH reached AS MATERIALIZED (
        SELECT id, order_status(status, expires_at, statement_timestamp()) AS state, office_payment
        FROM orders_in_scope(event.key, p_scope) o
        WHERE status IN ('PENDING', 'PAID')
          AND NOT EXISTS (SELECT FROM pools WHERE key = o.pool_key AND cancelled_by IS NOT NULL)
    ), reversed AS (
        SELECT coalesce(o.exchange_of, o.id) AS id
        FROM reversals r
        JOIN orders o ON o.id = order_named(r.order_id)
        WHERE r.event_key = event.key
    ), paid AS (
        SELECT o.id, office_payment, count(t.used_at) AS used,
               count(*) FILTER (WHERE goes) AS tickets,
               -- Only a reversal makes an order worth less than its lines, and asking is slow.
               CASE WHEN o.id IN (SELECT id FROM reversed)
                    THEN refund_value(o.id, coalesce(array_agg(t.id) FILTER (WHERE goes), '{}'))
                    ELSE sum(l.price) FILTER (WHERE goes)
               END AS amount
        FROM reached o
        JOIN tickets t ON t.order_id = o.id AND t.status = 'valid'
        JOIN order_lines l USING (order_id, line)
        CROSS JOIN LATERAL (SELECT p_refunds_used OR t.used_at IS NULL) ticket (goes)
        GROUP BY o.id, office_payment
    )
    SELECT jsonb_build_object(
        'orders', count(*) FILTER (WHERE tickets > 0),
        'tickets', coalesce(sum(tickets), 0),
        'usedTickets', coalesce(sum(used), 0),
        'amount', coalesce(sum(amount), 0),
        'amountByHand', coalesce(sum(amount) FILTER (WHERE office_payment IS NOT NULL), 0),
        'currency', event.currency,
        'holds', (SELECT count(*) FROM reached WHERE state = 'PENDING' AND office_payment IS NULL),
        'invoices', (SELECT count(*) FROM reached
                     WHERE state = 'PENDING' AND office_payment = 'invoice'))
    FROM paid
$$;
