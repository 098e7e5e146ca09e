-- A buyer hands tickets back for the waiting list, all or none. They stay the buyer's, and admit,
-- until somebody has paid for them. One that is handed back already, or has sold, is passed over.
--
-- outcome: changed (body: the order), no_order, order_not_paid, office_order, returns_closed or, with
-- the tickets at fault as the body, unknown_ticket, ticket_unavailable, ticket_used, ticket_transferred
-- or tier_needed.
CREATE OR REPLACE FUNCTION return_tickets(
    p_order_id uuid, p_customer_id text, p_is_guest boolean, p_order_key text, p_ticket_ids uuid[],
    p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_order constant orders := lock_own_order(p_order_id, p_customer_id, p_is_guest, p_order_key);
    event events;
    free jsonb;
    giving uuid[];
BEGIN
    SELECT * INTO event FROM events WHERE key = the_order.event_key;
    outcome := CASE
        WHEN the_order.id IS NULL THEN 'no_order'
        WHEN the_order.status NOT IN ('PAID', 'REFUNDED') THEN 'order_not_paid'
        WHEN returns_end(event, the_order.pool_key) <= clock_timestamp() THEN 'returns_closed'
        WHEN the_order.office_payment IS NOT NULL THEN 'office_order'
    END;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    -- Against the door, which would miss a return that is made during a scan.
    PERFORM FROM tickets WHERE order_id = p_order_id AND id = ANY (p_ticket_ids)
    ORDER BY line FOR NO KEY UPDATE;
    free := return_terms(the_order, event) -> 'ticketIds';
    giving := ARRAY(SELECT DISTINCT id FROM unnest(p_ticket_ids) id WHERE free ? id::text);

    SELECT obstacle, json_agg(asked) INTO outcome, body
    FROM unnest(p_ticket_ids) asked
    LEFT JOIN tickets t ON t.id = asked AND t.order_id = p_order_id
    LEFT JOIN returns r USING (order_id, line),
    LATERAL (SELECT CASE WHEN t.id IS NULL THEN 'unknown_ticket'
                         WHEN t.replaced_at < 'infinity' THEN 'ticket_unavailable'
                         WHEN t.id = ANY (giving) OR r.state IN ('open', 'sold') THEN NULL
                         WHEN t.status = 'void' THEN 'ticket_unavailable'
                         WHEN t.used_at IS NOT NULL THEN 'ticket_used'
                         ELSE 'ticket_transferred'
                    END) found (obstacle)
    WHERE obstacle IS NOT NULL
    GROUP BY obstacle
    ORDER BY obstacle DESC
    LIMIT 1;
    IF outcome IS NULL AND giving <> '{}' THEN
        body := left_alone(p_order_id, event.pricing, giving || returned_tickets(p_order_id));
        outcome := CASE WHEN body IS NOT NULL THEN 'tier_needed' END;
    END IF;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    INSERT INTO returns (order_id, line, event_key, place_key, state, created_at, due_at)
    SELECT p_order_id, line, event.key, place_key, 'open', now(),
           least(returns_end(event, the_order.pool_key), now() + interval '1 hour')
    FROM tickets
    WHERE id = ANY (giving)
    ON CONFLICT (order_id, line) DO UPDATE
    SET (place_key, state, created_at, due_at) = (excluded.place_key, 'open', now(), excluded.due_at);
    IF FOUND THEN
        PERFORM publish_change('returned', event.key, p_order_id,
                               jsonb_build_object('ticketIds', giving), p_request_id);
        PERFORM wake_list(event.key, the_order.pool_key);
    END IF;
    SELECT 'changed', order_json(the_order, event.id) INTO outcome, body;
END
$$;
