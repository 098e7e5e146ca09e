-- A buyer gives back tickets (all that are valid, if `p_ticket_ids` is null), and is owed their whole
-- price. Either all of them are refunded or none is. One that is void already is passed over, so a
-- repeat owes nothing more, also after the deadline.
--
-- outcome: refunded (body: the order), dry_run (body: the sum), no_order, order_not_paid,
-- event_cancelled, refunds_closed or, with the tickets at fault as the body, unknown_ticket,
-- ticket_replaced, ticket_used, ticket_transferred, ticket_returned or tier_needed.
-- The other columns are those of refund().
CREATE OR REPLACE FUNCTION own_refund(
    p_order_id uuid,
    p_customer_id text,
    p_is_guest boolean,
    p_order_key text,
    p_ticket_ids uuid[],
    p_dry_run boolean,
    p_request_id text,
    OUT outcome text,
    OUT body json,
    OUT event_id text,
    OUT tour_id text,
    OUT customer_id text,
    OUT customer_is_guest boolean,
    OUT claimant text,
    OUT places_owned integer,
    OUT freed_seats json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_order constant orders := lock_own_order(p_order_id, p_customer_id, p_is_guest, p_order_key);
    event events;
    giving uuid[];
BEGIN
    outcome := CASE
        WHEN the_order.id IS NULL THEN 'no_order'
        WHEN the_order.status NOT IN ('PAID', 'REFUNDED') THEN 'order_not_paid'
    END;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;
    SELECT * INTO STRICT event FROM events WHERE key = the_order.event_key;

    -- The lock settles a race with the door: a ticket is used or refunded, never both.
    giving := ARRAY(SELECT id FROM tickets
                    WHERE order_id = p_order_id AND status = 'valid'
                      AND (p_ticket_ids IS NULL OR id = ANY (p_ticket_ids))
                    ORDER BY line
                    FOR NO KEY UPDATE);

    SELECT obstacle, json_agg(asked) INTO outcome, body
    FROM unnest(coalesce(p_ticket_ids, giving)) asked
    LEFT JOIN tickets t ON t.id = asked AND t.order_id = p_order_id,
    LATERAL (SELECT CASE WHEN t.id IS NULL THEN 'unknown_ticket'
                         WHEN t.replaced_at < 'infinity' THEN 'ticket_replaced'
                         WHEN t.status = 'void' THEN NULL
                         WHEN t.used_at IS NOT NULL THEN 'ticket_used'
                         WHEN t.transfer_id IS NOT NULL THEN 'ticket_transferred'
                         WHEN t.id = ANY (returned_tickets(p_order_id)) THEN 'ticket_returned'
                    END) found (obstacle)
    WHERE obstacle IS NOT NULL
    GROUP BY obstacle
    ORDER BY obstacle DESC
    LIMIT 1;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    IF giving <> '{}' AND own_refund_terms(the_order, event) IS NULL THEN
        outcome := CASE WHEN cancellation_of(event.key, the_order.pool_key) IS NULL
                        THEN 'refunds_closed' ELSE 'event_cancelled' END;
        RETURN;
    END IF;

    body := left_alone(p_order_id, event.pricing, giving || returned_tickets(p_order_id));
    IF body IS NOT NULL THEN
        outcome := 'tier_needed';
        RETURN;
    END IF;

    IF p_dry_run THEN
        outcome := 'dry_run';
        body := json_build_object('ticketIds', giving, 'amount', refund_value(p_order_id, giving),
                                  'currency', the_order.currency);
        RETURN;
    END IF;

    SELECT r.outcome, r.body, r.event_id, r.tour_id, r.customer_id, r.customer_is_guest, r.claimant,
           r.places_owned, r.freed_seats
    INTO outcome, body, event_id, tour_id, customer_id, customer_is_guest, claimant, places_owned,
         freed_seats
    FROM refund(p_order_id, giving, true, false, NULL, p_request_id, false, false, 'buyer') r;
    IF outcome = 'refunded' THEN -- in place of the staff's view
        SELECT order_json(orders, event.id) INTO body FROM orders WHERE id = p_order_id;
    END IF;
END
$$;
