-- An applicant leaves an event's list.
--
-- outcome: left (`released` is from end_request()), or no_request.
CREATE OR REPLACE FUNCTION leave_waitlist(p_event_id text, p jsonb, OUT outcome text, OUT released jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    request constant requests := find_request((SELECT key FROM events WHERE id = p_event_id), p);
BEGIN
    outcome := CASE WHEN request.key IS NULL THEN 'no_request' ELSE 'left' END;
    IF request.state IN ('unconfirmed', 'waiting', 'offered') THEN
        released := end_request(request.key);
    END IF;
END
$$;
