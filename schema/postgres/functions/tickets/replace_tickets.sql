-- Voids those of these tickets that are valid and unused, and gives each one's order line a new
-- ticket, which ticket-service then signs. It is for the line's present place, and keeps the holder
-- and the name. No place or money moves. The caller has locked the order.
--
-- p_cause: replaced (a new address), transferred or exchanged.
-- Returns the new tickets in the order of their lines. A caller that needs all or none first locks
-- the old ones, and looks at them.
CREATE OR REPLACE FUNCTION replace_tickets(
    the_order orders, p_ticket_ids uuid[], p_cause text, p_request_id text)
RETURNS uuid[]
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    ticket tickets;
    old_ids uuid[] := '{}';
    new_ids uuid[] := '{}';
BEGIN
    -- The row's lock settles a race with the door: a ticket is used or replaced, never both.
    FOR ticket IN
        SELECT * FROM tickets
        WHERE order_id = the_order.id AND id = ANY (p_ticket_ids)
          AND status = 'valid' AND used_at IS NULL
        ORDER BY line
        FOR NO KEY UPDATE
    LOOP
        UPDATE tickets SET status = 'void', replaced_at = clock_timestamp() WHERE id = ticket.id;
        old_ids := old_ids || ticket.id;

        ticket.id := gen_random_uuid();
        ticket.code := NULL;
        ticket.issued_at := now();
        ticket.place_key := (SELECT place_key FROM order_lines
                             WHERE order_id = the_order.id AND line = ticket.line);
        INSERT INTO tickets VALUES (ticket.*);
        new_ids := new_ids || ticket.id;
    END LOOP;
    IF p_cause <> 'replaced' THEN
        PERFORM end_returns(the_order.id, old_ids);
    END IF;

    INSERT INTO outbox (topic, order_id, request_id, payload)
    SELECT 'ticket-voided', the_order.id, p_request_id,
           json_build_object('orderId', the_order.id, 'eventId', id, 'ticketIds', old_ids,
                             'refundId', gen_random_uuid(), 'cause', p_cause,
                             'replacedBy', new_ids)
    FROM events
    WHERE key = the_order.event_key AND old_ids <> '{}';
    RETURN new_ids;
END
$$;
