-- What keeps a buyer, but not staff, from asking for a change now. It takes places as a hold does,
-- so it needs an open sale, a turn where there is a waiting room, and an allowance for unpaid ones.
-- `p` is as in exchange(). A quote takes nothing, and so needs only the first.
CREATE OR REPLACE FUNCTION buyer_obstacle(
    the_order orders, event events, p jsonb, at timestamptz, OUT refusal text, OUT particulars text)
LANGUAGE plpgsql AS $$
DECLARE
    max_requests constant integer := 50; -- for one order, paid or not
    line constant lines := (SELECT l FROM lines l WHERE key = coalesce(event.tour_key, event.key));
    turn constant bigint := (p ->> 'turnNumber')::bigint;
    allowed_at constant timestamptz := hold_allowance_returns_at(
        the_order.customer_key, make_interval(secs => event.hold_seconds), at, the_order.id);
BEGIN
    refusal := CASE
        WHEN exchange_terms(the_order, event) IS NULL THEN 'exchanges_closed'
        WHEN event.hidden_since IS NOT NULL OR at < line.opens_at
             OR at >= least(line.closes_at, event.closes_at) THEN 'not_on_sale'
        WHEN p @> '{"dryRun": true}' THEN NULL
        -- The turn need not be the buyer's own, since a guest is someone else on each device. But
        -- it serves only one buyer.
        WHEN line.has_queue AND (
                 (p ->> 'turnLine' = line.id AND turn > line.dead_up_to) IS NOT TRUE
                 OR EXISTS (SELECT FROM exchanges x
                            JOIN orders o ON o.id = x.order_id
                            WHERE x.event_key = ANY (ARRAY(SELECT key FROM events
                                                           WHERE line.key IN (key, tour_key)))
                              AND x.turn_number = turn
                              AND o.customer_key <> the_order.customer_key))
            THEN 'not_admitted'
        WHEN (SELECT count(*) FROM exchanges WHERE order_id = the_order.id) >= max_requests
            THEN 'too_many_exchanges'
        WHEN allowed_at > at THEN 'hold_allowance_spent'
    END;
    IF refusal = 'hold_allowance_spent' THEN
        particulars := to_json(rfc3339(allowed_at + interval '999 microseconds'));
    END IF;
END
$$;
