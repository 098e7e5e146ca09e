-- The rules of the door: what a ticket that is shown there at `at` is told.
CREATE OR REPLACE FUNCTION scan_result(event events, ticket tickets, at timestamptz)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    grace constant interval := make_interval(mins => (event.settings ->> 'entryGraceMinutes')::integer);
BEGIN
    RETURN coalesce((
        SELECT CASE
            WHEN o.event_key <> event.key THEN 'wrongEvent'
            WHEN ticket.status = 'void' THEN 'void'
            -- A cancellation shuts the door at once, and voids the tickets in its own time.
            WHEN coalesce(slot.cancelled_by, CASE WHEN slot.is_slot IS NOT TRUE THEN event.cancelled_by END)
                 IS NOT NULL THEN 'void'
            WHEN ticket.used_at IS NOT NULL THEN 'alreadyUsed'
            WHEN at NOT BETWEEN starts_at - grace AND last_entry_at + grace THEN 'outsideWindow'
            ELSE 'admitted'
        END
        FROM orders o
        LEFT JOIN pools slot ON slot.key = o.pool_key
        WHERE o.id = ticket.order_id), 'invalid');
END
$$;
