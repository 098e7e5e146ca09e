-- Gives a sender the mails that have been due longest, each with its mail_contents(). They fall due
-- again when the lease ends, so a sender's death loses none. `p_in_flight` are those that it has
-- already, whose leases may have run out while the database was away.
--
-- Bulk mail goes only when no other is due, and leaves the last of several connections free for it.
-- Of bulk mail, what a fan must act on in time goes first.
-- A mail that cannot be written is parked, or it would stay first and stop all others.
CREATE OR REPLACE FUNCTION lease_mails(
    p_sender uuid, p_in_flight uuid[], p_lease_ms integer, p_count integer)
RETURNS TABLE (id uuid, attempts integer, request_id text, order_id uuid, email text, contents jsonb)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
#variable_conflict use_column
DECLARE
    max_parked constant integer := 100; -- in one call, so that it stays short
    mail mails;
    written jsonb;
    given integer := 0;
BEGIN
    IF EXISTS (SELECT FROM database_refusal()) THEN
        RETURN;
    END IF;

    FOR try IN 1 .. p_count + max_parked LOOP
        EXIT WHEN given = p_count;

        FOR lane IN 0 .. 2 LOOP
            EXIT WHEN lane > 0 AND given = p_count - 1 AND given + cardinality(p_in_flight) > 0;
            UPDATE mails
            SET sender = p_sender, due_at = clock_timestamp() + p_lease_ms * interval '1 ms'
            WHERE id = (SELECT id FROM mails
                        WHERE status = 'due' AND is_bulk = (lane > 0) AND due_at <= now()
                          AND lane = CASE WHEN NOT is_bulk THEN 0 -- as in the index mails_due
                                          WHEN kind IN ('confirmation', 'offer') THEN 1 ELSE 2 END
                          AND id <> ALL (p_in_flight)
                        ORDER BY due_at
                        LIMIT 1
                        FOR NO KEY UPDATE SKIP LOCKED)
            RETURNING * INTO mail;
            EXIT WHEN FOUND;
        END LOOP;
        EXIT WHEN mail.id IS NULL;

        BEGIN
            written := mail_contents(mail);
            RETURN QUERY
            SELECT mail.id, mail.attempts, mail.request_id, mail.order_id, written ->> 'to', written;
            given := given + 1;
        EXCEPTION WHEN data_exception OR plpgsql_error OR cardinality_violation OR undefined_function THEN
            -- Only faults of the rows: a timeout or a lack of memory is not this mail's.
            PERFORM finish_mail(p_sender, mail.id, 'parked', 0,
                                format('Its order could not be read (SQLSTATE %s).', SQLSTATE));
        END;
    END LOOP;
END
$$;
