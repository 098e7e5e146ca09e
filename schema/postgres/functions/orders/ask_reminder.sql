-- Notes a request for answer_reminders(), and says whether there was room. It reads no order, so
-- neither its result nor its time tells whether the address is known.
CREATE OR REPLACE FUNCTION ask_reminder(p_email text, p_request_id text)
RETURNS boolean
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    max_waiting constant integer := 1000;
BEGIN
    -- A repeat of one that waits takes no room.
    IF EXISTS (SELECT FROM reminders
               WHERE mailbox = mailbox_of(p_email) AND lower(email) = lower(p_email)
                 AND mailed_at IS NULL) THEN
        RETURN true;
    END IF;
    INSERT INTO reminders (email, mailbox, request_id)
    SELECT p_email, mailbox_of(p_email), p_request_id
    WHERE (SELECT count(*) FROM reminders WHERE mailed_at IS NULL) < max_waiting;
    RETURN FOUND;
END
$$;
