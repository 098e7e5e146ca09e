-- One order's part of an announcement, for run_changes(). The mail is stored with its address, so
-- that someone who has several orders gets it once.
CREATE OR REPLACE FUNCTION announce_order(change changes, the_order orders, p_request_id text)
RETURNS void
LANGUAGE sql AS $$
    INSERT INTO mails (order_id, transfer_id, email, kind, about, request_id, is_bulk)
    SELECT the_order.id, transfer_id, email, 'announcement', change.id, p_request_id, true
    FROM ticket_holders(the_order.id)
    WHERE email IS NOT NULL AND (SELECT is_real(events) FROM events WHERE key = change.event_key)
    ON CONFLICT DO NOTHING
$$;
