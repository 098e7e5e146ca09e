-- Deletes a batch of what nobody confirmed within a day, with the addresses, which may be strangers'.
-- Returns how many milliseconds to rest.
CREATE OR REPLACE FUNCTION tidy_requests()
RETURNS integer
LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    batch_size constant integer := 1000;
    expired constant confirmations[] := ARRAY(
        SELECT c FROM confirmations c WHERE expires_at <= now() LIMIT batch_size FOR UPDATE SKIP LOCKED);
    mail_ids constant uuid[] := ARRAY(
        SELECT m.id FROM unnest(expired) c
        JOIN mails m ON m.email IS NOT NULL AND address_digest(m.email) = address_digest(c.email)
                    AND m.kind = 'confirmation' AND m.about = c.id);
BEGIN
    DELETE FROM parked WHERE mail_id = ANY (mail_ids);
    DELETE FROM mails WHERE id = ANY (mail_ids);
    DELETE FROM confirmations WHERE id = ANY (ARRAY(SELECT id FROM unnest(expired)));
    DELETE FROM requests
    WHERE key = ANY (ARRAY(
        SELECT key FROM requests r
        WHERE state = 'unconfirmed' AND created_at < now() - interval '1 day'
          -- A link that was mailed again lasts longer, but nobody can keep a place that way for ever.
          AND (created_at < now() - interval '2 days'
               OR NOT EXISTS (SELECT FROM confirmations c
                              WHERE (c.mailbox, c.line_key, c.customer_id) = (r.mailbox, r.line_key, r.customer_id)))
        LIMIT batch_size
        FOR UPDATE SKIP LOCKED));
    RETURN CASE WHEN FOUND OR expired <> '{}' THEN 100 ELSE 60000 END;
END
$$;
