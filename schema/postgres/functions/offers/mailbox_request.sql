-- The request with which a mailbox is on an event's list, if any. Until the transaction ends, no other
-- can become so. An unconfirmed one does not count, or anyone could keep a stranger off the list.
CREATE OR REPLACE FUNCTION mailbox_request(p_event_key integer, p_mailbox uuid)
RETURNS requests
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(7038, hashtext(p_mailbox::text));
    -- The addition keeps the planner off the indexes of the whole list.
    RETURN (SELECT r FROM requests r
            WHERE mailbox = p_mailbox AND line_key + 0 = p_event_key AND state IN ('waiting', 'offered')
            LIMIT 1);
END
$$;
