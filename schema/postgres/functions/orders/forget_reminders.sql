-- Erases these addresses, which are in lower case, from requests for reminders and from their mails.
CREATE OR REPLACE FUNCTION forget_reminders(p_addresses text[])
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
    -- This waits for answer_reminders(), so that the next statement sees any mail which that adds.
    DELETE FROM reminders
    WHERE mailbox = ANY (ARRAY(SELECT mailbox_of(unnest(p_addresses))))
      AND email_spellings(email) && p_addresses;

    WITH erased AS (
        UPDATE mails
        SET email = NULL, sender = NULL,
            status = CASE WHEN status = 'sent' THEN status ELSE 'dropped' END
        WHERE email IS NOT NULL AND kind = 'reminder'
          AND address_digest(email) = ANY (ARRAY(SELECT address_digest(unnest(p_addresses))))
        RETURNING id
    )
    DELETE FROM parked WHERE mail_id IN (SELECT id FROM erased);
END
$$;
