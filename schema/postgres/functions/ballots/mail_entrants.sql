-- Queues the next batch of one ballot's mailing, and says whether it did. It only keeps the queue of
-- bulk mail topped up, so that another event's announcement never waits behind a million.
CREATE OR REPLACE FUNCTION mail_entrants(p_request_id text)
RETURNS boolean
LANGUAGE plpgsql
SET enable_bitmapscan = off
AS $$
DECLARE
    batch_size constant integer := 1000;
    enough constant integer := 2000;
    ballot ballots;
    ids uuid[];
BEGIN
    -- A digest goes first, since it has only an hour.
    SELECT * INTO ballot
    FROM ballots
    WHERE mailing IS NOT NULL
    ORDER BY state <> 'fixed', random()
    LIMIT 1
    FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND OR EXISTS (SELECT FROM mails WHERE status = 'due' AND is_bulk AND due_at <= now()
                            OFFSET enough) THEN
        RETURN false;
    END IF;

    ids := ARRAY(SELECT id FROM ballot_entries
                 WHERE ballot_key = ballot.key AND is_confirmed
                   AND id > coalesce(ballot.mailed_to, '00000000-0000-0000-0000-000000000000')
                 ORDER BY ballot_key, id
                 LIMIT batch_size);
    -- The rows' locks keep an address that is being erased from being copied.
    INSERT INTO mails (event_key, email, language, kind, about, request_id, is_bulk)
    SELECT (SELECT min(key) FROM ballot_nights(ballot.line_key)), email, language, ballot.mailing,
           ballot.id, p_request_id, true
    FROM (SELECT * FROM ballot_entries WHERE id = ANY (ids) AND email IS NOT NULL FOR SHARE) entry
    ON CONFLICT DO NOTHING;

    UPDATE ballots
    SET mailed_to = ids[cardinality(ids)], mailing = CASE WHEN cardinality(ids) = batch_size THEN mailing END
    WHERE key = ballot.key;
    RETURN true;
END
$$;
