-- A page of the orders that match all that is given, the newest first. Null if there is no such
-- event. The acting member finds only those of their own events.
CREATE OR REPLACE FUNCTION find_orders(
    p_event_id text, p_customer_id text, p_email text, p_payment_id text, p_reference text,
    p_after uuid, p_limit integer, p_text text DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    -- A buyer or a payment leads to a few orders, whatever the number of events.
    needs_events constant boolean := num_nonnulls(p_event_id, p_reference, p_text) > 0
                                     OR num_nonnulls(p_payment_id, p_customer_id, p_email) = 0;
    event_keys constant integer[] := ARRAY(
        SELECT key FROM events
        WHERE needs_events AND id = coalesce(p_event_id, id) AND may_work_on(id));
    buyers constant bigint[] := ARRAY(SELECT key FROM customers WHERE id = p_customer_id);
    the_serial constant bigint := order_serial(p_reference);
    given_to constant uuid[] := ARRAY(
        SELECT order_id FROM transfers WHERE lower(email) = ANY (email_spellings(p_email)));
    matches uuid[];
    candidates orders[];
    page orders[];
BEGIN
    IF p_event_id IS NOT NULL AND event_keys = '{}' THEN
        RETURN NULL;
    END IF;
    IF p_text IS NOT NULL THEN
        matches := search_orders(
            p_text, event_keys, p_after,
            CASE WHEN num_nonnulls(p_payment_id, p_reference, p_customer_id, p_email) = 0
                 THEN p_limit + 1 END);
    END IF;

    -- The narrowest filter is read first and alone. Given them all, the planner may walk through
    -- every order in the hope of filling the page early.
    IF p_payment_id IS NOT NULL THEN
        candidates := ARRAY(
            SELECT orders FROM orders
            WHERE id = ANY (ARRAY(SELECT order_named(order_id) FROM payments
                                  WHERE id = p_payment_id)));
    ELSIF p_reference IS NOT NULL THEN
        candidates := ARRAY(SELECT orders FROM orders
                            WHERE event_key = ANY (event_keys) AND serial = the_serial);
    ELSIF p_customer_id IS NOT NULL THEN
        candidates := ARRAY(SELECT orders FROM orders WHERE customer_key = ANY (buyers));
    ELSIF p_email IS NOT NULL THEN
        candidates := ARRAY(SELECT o FROM orders_with_email(p_email) o WHERE id <> ALL (given_to)
                            UNION ALL
                            SELECT orders FROM orders WHERE id = ANY (given_to));
    ELSIF p_text IS NOT NULL THEN
        candidates := ARRAY(SELECT orders FROM orders WHERE id = ANY (matches));
    ELSE
        candidates := ARRAY(
            SELECT orders FROM orders
            WHERE (p_after IS NULL OR id < p_after)
              AND event_key = ANY (event_keys)
            ORDER BY id DESC
            LIMIT p_limit + 1);
    END IF;

    page := ARRAY(
        SELECT o
        FROM unnest(candidates) o
        WHERE (p_after IS NULL OR id < p_after)
          AND CASE WHEN needs_events THEN event_key = ANY (event_keys)
                   ELSE (SELECT may_work_on(e.id) FROM events e WHERE e.key = o.event_key) END
          AND (p_text IS NULL OR id = ANY (matches))
          AND (p_reference IS NULL OR serial = the_serial)
          AND (p_customer_id IS NULL OR customer_key = ANY (buyers))
          AND (p_email IS NULL OR id = ANY (given_to) OR lower(email) = ANY (email_spellings(p_email)))
        ORDER BY id DESC
        LIMIT p_limit + 1);
    RETURN json_build_object(
        'orders', ARRAY(SELECT order_staff_view(o) FROM unnest(page[:p_limit]) o),
        'next', CASE WHEN cardinality(page) > p_limit THEN (page[p_limit]).id END);
END
$$;
