-- Admits a ticket once. A repeat of the scan that admitted it is admitted again. Null if there is no
-- such event.
--
-- p_way: online (the code must be the very one that was stored, which is as good as checking its
-- signature), reference (a supervisor has found the ticket, and there is no code), or override (the
-- same, but it admits any ticket of this event).
CREATE OR REPLACE FUNCTION check_in(
    p_event_id text, p_ticket_id uuid, p_code text, p_scan_id text, p_gate text DEFAULT NULL,
    p_way text DEFAULT 'online')
RETURNS json
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    event events;
    ticket tickets;
    now timestamptz;
    result text;
    is_repeat boolean;
BEGIN
    SELECT * INTO event FROM events WHERE id = p_event_id;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    IF p_way = 'override' THEN
        PERFORM lock_for_entry(ARRAY[p_ticket_id]);
    END IF;
    SELECT * INTO ticket
    FROM tickets
    WHERE id = p_ticket_id AND (p_way <> 'online' OR sha256(code::bytea) = sha256(p_code::bytea))
    FOR NO KEY UPDATE;
    now := clock_timestamp();
    result := scan_result(event, ticket, now);
    IF result IN ('invalid', 'wrongEvent') OR (result = 'void' AND p_way <> 'override') THEN
        RETURN scan_answer(result, ticket, now);
    END IF;

    is_repeat := EXISTS (SELECT FROM scans
                         WHERE ticket_id = ticket.id AND scan_id = p_scan_id AND undone_at IS NULL);
    IF NOT is_repeat THEN
        IF result <> 'admitted' AND p_way <> 'override' THEN
            RETURN name_for_door(scan_answer(result, ticket, now), event, ticket);
        END IF;
        ticket := let_in(event.key, ticket, p_scan_id, now, p_gate, p_way, result);
        IF p_way <> 'online' THEN
            PERFORM record_action(
                CASE p_way WHEN 'override' THEN 'ticket.override' ELSE 'ticket.admit' END,
                event.id, ticket.order_id, NULL,
                jsonb_strip_nulls(jsonb_build_object(
                    'about', jsonb_build_object('tickets', ARRAY[door_ticket(ticket) ->> 'reference']),
                    'gate', p_gate, 'despite', nullif(result, 'admitted'))));
        END IF;
    END IF;
    RETURN name_for_door(scan_answer('admitted', ticket, now), event, ticket);
END
$$;
