-- The tickets that a reference names, each with what a scan would be told now. Null if there is no
-- such event. References can be guessed, so only a supervisor is told anything about the buyer.
CREATE OR REPLACE FUNCTION find_tickets(p_event_id text, p_reference text)
RETURNS json
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_serial constant bigint := order_serial(p_reference);
    the_line constant integer := nullif(substr(translate(p_reference, '- ', ''), 9), '');
    now constant timestamptz := clock_timestamp();
    event events;
    the_order orders;
    answers json[];
    shows_buyer boolean;
BEGIN
    SELECT * INTO event FROM events WHERE id = p_event_id;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    SELECT * INTO the_order
    FROM orders
    WHERE event_key = ANY (ARRAY(SELECT key FROM events WHERE may_work_on(id)))
      AND serial = the_serial;

    answers := ARRAY(
        SELECT CASE WHEN has_role('boxOffice') THEN name_for_door(answer, event, t) ELSE answer END
        FROM tickets t, scan_answer(scan_result(event, t, now), t, now) answer
        WHERE order_id = the_order.id AND replaced_at = 'infinity' AND line = coalesce(the_line, line)
        ORDER BY line
        LIMIT CASE WHEN the_order.event_key <> event.key THEN 1 END);
    shows_buyer := the_order.event_key = event.key AND cardinality(answers) > 0
                   AND has_role('boxOffice');
    RETURN json_build_object(
        'tickets', answers,
        'name', CASE WHEN shows_buyer THEN the_order.office_name END,
        'emailHint', CASE WHEN shows_buyer THEN left(the_order.email, 1) || '…'
                                                || substring(the_order.email FROM '@[^@]*$') END);
END
$$;
