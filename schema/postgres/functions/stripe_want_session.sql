-- Stores the parameters for an order's session, unless it has some, and returns those that count.
-- With a `url`, the session is made already.
CREATE OR REPLACE FUNCTION stripe_want_session(
    p_order_id uuid,
    p_parameters text,
    p_closes_at_ms bigint,
    OUT parameters text,
    OUT key_number integer,
    OUT url text)
LANGUAGE sql AS $$
    INSERT INTO stripe_sessions (order_id, parameters, closes_at)
    VALUES (p_order_id, p_parameters, to_timestamp(p_closes_at_ms / 1000.0))
    ON CONFLICT DO NOTHING;

    SELECT wait_for_standby(); -- nobody may pay on a page that a failover would make us forget

    SELECT parameters, key_number, url FROM stripe_sessions WHERE order_id = p_order_id;
$$;
