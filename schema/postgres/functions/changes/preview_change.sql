-- What a change would reach now: the paid orders, their valid tickets, and what those are worth.
CREATE OR REPLACE FUNCTION preview_change(event events, p_scope text)
RETURNS jsonb
LANGUAGE sql STABLE
SET jit = off
AS $$
    SELECT jsonb_build_object(
        'orders', count(DISTINCT o.id),
        'tickets', count(*),
        'amount', coalesce(sum(l.price), 0),
        'currency', event.currency)
    FROM orders_in_scope(event.key, p_scope) o
    JOIN tickets t ON t.order_id = o.id AND t.status = 'valid'
    JOIN order_lines l USING (order_id, line)
    WHERE o.status = 'PAID' AND cancellation_of(o.event_key, o.pool_key) IS NULL
$$;
