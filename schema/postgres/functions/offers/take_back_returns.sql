-- A buyer takes back tickets that they had handed back, all or none. With null `p_ticket_ids` it is
-- those that are not on offer, if any is not. One that is theirs already is passed over.
--
-- outcome: changed (body: the order), no_order or, with the tickets at fault as the body,
-- unknown_ticket, ticket_unavailable, ticket_on_offer or tier_needed.
CREATE OR REPLACE FUNCTION take_back_returns(
    p_order_id uuid, p_customer_id text, p_is_guest boolean, p_order_key text, p_ticket_ids uuid[],
    p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_order constant orders := lock_own_order(p_order_id, p_customer_id, p_is_guest, p_order_key);
    event events;
    returned uuid[];
    on_offer uuid[];
    taking uuid[];
BEGIN
    IF the_order.id IS NULL THEN
        outcome := 'no_order';
        RETURN;
    END IF;
    SELECT * INTO STRICT event FROM events WHERE key = the_order.event_key;

    -- The lock settles a race with the list: a return is offered or taken back, never both.
    PERFORM FROM returns WHERE order_id = p_order_id ORDER BY line FOR NO KEY UPDATE;
    returned := returned_tickets(p_order_id);
    on_offer := ARRAY(SELECT t.id FROM tickets t JOIN returns r USING (order_id, line)
                      WHERE t.id = ANY (returned) AND is_on_offer(r));
    taking := ARRAY(SELECT id FROM unnest(returned) id
                    WHERE id <> ALL (on_offer) AND (p_ticket_ids IS NULL OR id = ANY (p_ticket_ids)));

    SELECT obstacle, json_agg(asked) INTO outcome, body
    FROM unnest(coalesce(p_ticket_ids, nullif(taking, '{}'), on_offer)) asked
    LEFT JOIN tickets t ON t.id = asked AND t.order_id = p_order_id,
    LATERAL (SELECT CASE WHEN t.id IS NULL THEN 'unknown_ticket'
                         WHEN t.status = 'void' THEN 'ticket_unavailable'
                         WHEN t.id = ANY (on_offer) THEN 'ticket_on_offer'
                    END) found (obstacle)
    WHERE obstacle IS NOT NULL
    GROUP BY obstacle
    ORDER BY obstacle DESC
    LIMIT 1;
    IF outcome IS NULL AND taking <> '{}' THEN
        body := left_alone(p_order_id, event.pricing, ARRAY(SELECT unnest(returned) EXCEPT SELECT unnest(taking)));
        outcome := CASE WHEN body IS NOT NULL THEN 'tier_needed' END;
    END IF;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    UPDATE returns
    SET state = 'withdrawn', offer_id = NULL
    WHERE order_id = p_order_id AND line IN (SELECT line FROM tickets WHERE id = ANY (taking));
    IF FOUND THEN
        PERFORM publish_change('returnEnded', event.key, p_order_id,
                               jsonb_build_object('ticketIds', taking), p_request_id);
    END IF;
    SELECT 'changed', order_json(the_order, event.id) INTO outcome, body;
END
$$;
