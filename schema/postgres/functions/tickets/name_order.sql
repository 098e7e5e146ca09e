-- The buyer's set_names(). outcome: null (body: the order), no_order, or one of its refusals.
CREATE OR REPLACE FUNCTION name_order(
    p_order_id uuid, p_customer_id text, p_is_guest boolean, p_order_key text, p_names jsonb,
    p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_order orders;
BEGIN
    SELECT o.* INTO the_order
    FROM orders o
    JOIN customers c ON c.key = o.customer_key
    WHERE o.id = p_order_id AND may_see_order(o, c, p_customer_id, p_is_guest, p_order_key)
    FOR NO KEY UPDATE OF o;
    outcome := CASE WHEN FOUND THEN set_names(the_order, NULL, p_names, p_request_id) ELSE 'no_order' END;
    IF outcome IS NULL THEN
        body := order_json(the_order, (SELECT id FROM events WHERE key = the_order.event_key));
    END IF;
END
$$;
