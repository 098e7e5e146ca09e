-- A page of one customer's orders and holds, the newest first. The customer has a row for each event
-- or tour, and the index of idempotency keys leads from those to the orders.
CREATE OR REPLACE FUNCTION list_own_orders(
    p_after uuid, p_limit integer, p_customer_id text, p_is_guest boolean)
RETURNS json
LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    -- Read first and alone, or the planner may walk through all orders by id to spare a sort.
    own constant uuid[] := ARRAY(
        SELECT id FROM orders o
        WHERE customer_key = ANY (ARRAY(SELECT key FROM customers
                                        WHERE id = p_customer_id AND is_guest = p_is_guest))
          AND (exchange_of IS NULL OR order_status(status, expires_at, now()) = 'PENDING')
          AND (SELECT is_real(events) FROM events WHERE key = o.event_key));
    page constant uuid[] := ARRAY(
        SELECT id FROM unnest(own) id
        WHERE p_after IS NULL OR id < p_after
        ORDER BY id DESC
        LIMIT p_limit + 1);
BEGIN
    RETURN json_build_object(
        'orders', ARRAY(SELECT show_order(id, p_customer_id, p_is_guest, NULL)::json
                        FROM unnest(page[:p_limit]) id),
        'next', CASE WHEN cardinality(page) > p_limit THEN page[p_limit] END);
END
$$;
