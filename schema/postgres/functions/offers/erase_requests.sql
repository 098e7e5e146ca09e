-- Takes these requests off their lists, and erases whose they were. It also erases the links that
-- were mailed for this customer or to these addresses, which are in lower case.
CREATE OR REPLACE FUNCTION erase_requests(erased requests[], p_customer_id text, p_addresses text[])
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    addresses text[];
BEGIN
    WITH unproved AS (
        DELETE FROM confirmations
        WHERE customer_id = p_customer_id
           OR mailbox = ANY (ARRAY(SELECT mailbox_of(unnest(p_addresses)))) AND lower(email) = ANY (p_addresses)
        RETURNING email
    )
    SELECT ARRAY(SELECT email FROM unproved UNION SELECT email FROM unnest(erased)) INTO addresses;

    UPDATE requests
    SET customer_id = 'erased-' || gen_random_uuid(), email = NULL, mailbox = NULL, secret = NULL,
        state = CASE WHEN state IN ('unconfirmed', 'waiting') THEN 'left' ELSE state END,
        changed_at = clock_timestamp()
    WHERE key = ANY (ARRAY(SELECT key FROM unnest(erased)));

    WITH forgotten AS (
        UPDATE mails
        SET email = NULL, sender = NULL, status = CASE WHEN status = 'sent' THEN status ELSE 'dropped' END
        WHERE email IS NOT NULL AND kind IN ('confirmation', 'waitlist_joined', 'list_closed')
          AND address_digest(email) = ANY (ARRAY(SELECT address_digest(unnest(addresses))))
          -- A stranger may have typed the address, and its owner's mails must still go.
          AND CASE kind WHEN 'confirmation' THEN NOT EXISTS (SELECT FROM confirmations WHERE id = about)
                        ELSE NOT EXISTS (SELECT FROM requests r
                                         WHERE r.mailbox = mailbox_of(mails.email)
                                           AND lower(r.email) = lower(mails.email)
                                           AND r.line_key + 0 = mails.event_key) END
        RETURNING id
    )
    DELETE FROM parked WHERE mail_id IN (SELECT id FROM forgotten);
END
$$;
