-- Looks at a batch of the requests that ask_reminder() has noted, and owes a mail for each whose
-- address has tickets and is within its bounds. Returns how many milliseconds to rest, or null if
-- there was nothing to do. Past the bound on all reminders, requests wait.
CREATE OR REPLACE FUNCTION answer_reminders()
RETURNS integer
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    batch_size constant integer := 50;
    all_in_a_minute constant integer := 120;
    mailbox_in_a_day constant integer := 5;
    gap constant interval := '10 minutes'; -- between two to one address
    room integer;
    asked reminders;
    known record;
BEGIN
    -- One replica at a time, so that the counts are exact.
    IF NOT pg_try_advisory_xact_lock(7034, 0) THEN
        RETURN NULL;
    END IF;
    DELETE FROM reminders
    WHERE id = ANY (ARRAY(SELECT id FROM reminders WHERE mailed_at < now() - interval '1 day'
                          LIMIT 1000 FOR UPDATE SKIP LOCKED));
    room := all_in_a_minute
            - (SELECT count(*) FROM reminders WHERE mailed_at > now() - interval '1 minute');

    FOR asked IN
        SELECT * FROM reminders
        WHERE mailed_at IS NULL
        ORDER BY mailed_at, asked_at
        LIMIT greatest(least(batch_size, room), 0)
        FOR UPDATE SKIP LOCKED
    LOOP
        SELECT email, language INTO known
        FROM tickets_of_address(asked.email)
        WHERE (SELECT count(*) < mailbox_in_a_day
                      AND bool_or(mailed_at > now() - gap
                                  AND email_spellings(r.email) && email_spellings(asked.email))
                          IS NOT TRUE
               FROM reminders r
               WHERE mailbox = asked.mailbox AND mailed_at IS NOT NULL)
        LIMIT 1;

        IF FOUND THEN
            UPDATE reminders SET mailed_at = now() WHERE id = asked.id;
            INSERT INTO mails (email, language, kind, about, request_id, is_bulk)
            VALUES (known.email, known.language, 'reminder', asked.id, asked.request_id, true);
        ELSE
            DELETE FROM reminders WHERE id = asked.id;
        END IF;
    END LOOP;
    RETURN CASE WHEN asked.id IS NOT NULL THEN 100 END;
END
$$;
