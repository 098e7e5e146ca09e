-- Records the people whom a device let in by its own decision. They are inside already, so nothing
-- is refused: each scan is kept with what the rules say of it now. A scan that is known, also as an
-- online one whose answer was lost, keeps its result. Null if there is no such event.
--
-- p_scans: [{scan_id, code_hash, at_ms, gate, flagged}]. Their times and `p_sent_ms`, which may be
-- null, are by the device's clock.
CREATE OR REPLACE FUNCTION take_offline_scans(p_event_id text, p_scans json, p_sent_ms bigint)
RETURNS json
LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    now constant timestamptz := statement_timestamp();
    clock_error constant interval := coalesce(to_timestamp(p_sent_ms / 1000.0) - now, '0');
    event events;
    ticket_ids uuid[];
    sent record;
    ticket tickets;
    scanned_at timestamptz;
    verdict text;
    way text;
    results json[] := '{}';
BEGIN
    SELECT * INTO event FROM events WHERE id = p_event_id;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    ticket_ids := ARRAY(
        SELECT (SELECT ticket_id FROM door_list
                WHERE code_hash = decode(scan ->> 'code_hash', 'hex') AND event_key + 0 = event.key)
        FROM json_array_elements(p_scans) scan);
    PERFORM lock_for_entry(ticket_ids);

    FOR sent IN
        SELECT *, ticket_ids[ordinality] AS ticket_id
        FROM ROWS FROM (json_to_recordset(p_scans)
                        AS (scan_id text, at_ms bigint, gate text, flagged boolean)) WITH ORDINALITY
    LOOP
        SELECT * INTO ticket FROM tickets WHERE id = sent.ticket_id FOR NO KEY UPDATE;
        SELECT result INTO verdict FROM scans WHERE ticket_id = ticket.id AND scan_id = sent.scan_id;
        IF NOT FOUND THEN
            -- Whatever a clock says, nobody came in the future, or before their ticket existed.
            scanned_at := greatest(least(to_timestamp(sent.at_ms / 1000.0) - clock_error, now),
                                   coalesce(ticket.issued_at, event.created_at));
            verdict := scan_result(event, ticket, scanned_at);
            way := CASE WHEN sent.flagged THEN 'flagged' ELSE 'offline' END;
            -- A postponement has sent this visitor home since, so it is undone as the others were.
            IF EXISTS (SELECT FROM orders o, postponements_of(o) later
                       WHERE o.id = ticket.order_id AND later.created_at > scanned_at
                         AND later.details ->> 'readmitted' IS NOT NULL) THEN
                INSERT INTO scans (event_key, ticket_id, scan_id, at, received_at, gate, staff_name,
                                   way, result, undone_at)
                VALUES (event.key, ticket.id, sent.scan_id, scanned_at, now, sent.gate,
                        acting_staff() ->> 'name', way, verdict, now);
            ELSE
                PERFORM let_in(event.key, ticket, sent.scan_id, scanned_at, sent.gate, way, verdict);
            END IF;
        END IF;
        results := results || json_build_object('scanId', sent.scan_id, 'result', verdict);
    END LOOP;

    PERFORM wait_for_standby();
    RETURN json_build_object('results', results);
END
$$;
