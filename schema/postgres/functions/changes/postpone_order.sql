-- One order's part of a postponement, for run_changes(). A hold that is still unpaid is told once it
-- is paid: see owe_postponed_mail().
CREATE OR REPLACE FUNCTION postpone_order(change changes, the_order orders, p_request_id text)
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
    IF change.id NOT IN (SELECT id FROM postponements_of(the_order)) THEN
        RETURN;
    END IF;

    -- Those who had come in must get in again on the new date.
    IF change.details ->> 'readmitted' IS NOT NULL THEN
        WITH unused AS (
            UPDATE tickets SET used_at = NULL
            WHERE order_id = the_order.id AND status = 'valid' AND used_at < change.created_at
            RETURNING id
        )
        UPDATE scans SET undone_at = clock_timestamp()
        WHERE ticket_id = ANY (ARRAY(SELECT id FROM unused)) AND undone_at IS NULL;
    END IF;

    INSERT INTO mails (order_id, transfer_id, kind, about, request_id, is_bulk)
    SELECT the_order.id, transfer_id, 'postponed', change.id, p_request_id, true
    FROM (SELECT transfer_id, email FROM ticket_holders(the_order.id)
          UNION ALL
          SELECT NULL, the_order.email
          WHERE the_order.status = 'PENDING' AND the_order.office_payment = 'invoice') told
    WHERE email IS NOT NULL AND (SELECT is_real(events) FROM events WHERE key = change.event_key)
    ON CONFLICT DO NOTHING;
END
$$;
