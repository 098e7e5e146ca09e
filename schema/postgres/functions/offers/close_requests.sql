-- Closes a batch of the requests that can never get an offer, because their lists were turned off, their
-- sale has closed, or it was cancelled. Says whether more may be left. Fans are told, unless the time
-- of the show or the slot has simply come. Offers that have been made run on.
CREATE OR REPLACE FUNCTION close_requests(p_line_keys integer[], p_request_id text)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    batch_size constant integer := 2000;
    at constant timestamptz := clock_timestamp();
    lists record;
    closed_count integer;
BEGIN
    SELECT coalesce(array_agg(choice) FILTER (WHERE is_live), '{}') AS live,
           array_agg(list) FILTER (WHERE NOT is_live) AS dead,
           array_agg(choice) FILTER (WHERE NOT is_live AND is_news) AS news
    INTO lists
    FROM (SELECT list, list_is_live(list, at) AS is_live,
                 -- A deleted slot's list has no name, and must not pass for the event's.
                 choice_of(e.key, NULL, CASE WHEN list.pool_key <> 0 THEN coalesce(slot.name, '') END) AS choice,
                 is_real(e) AND at + interval '1 hour'
                     < coalesce(slot.starts_at, from_rfc3339(e.settings ->> 'startsAt'), 'infinity') AS is_news
          FROM waiting_lists list
          JOIN events e ON e.key = list.event_key
          LEFT JOIN pools slot ON slot.key = list.pool_key
          WHERE list.event_key = ANY (p_line_keys) AND NOT e.awaits_ballot) each;
    IF lists.dead IS NULL THEN
        RETURN false;
    END IF;

    WITH closed AS (
        UPDATE requests r
        SET state = 'closed', changed_at = at
        FROM (SELECT key, state, its_lists
              FROM requests,
                   LATERAL (SELECT ARRAY(SELECT substring(choice FROM '^\d+(?:@.*)?') COLLATE "default"
                                         FROM unnest(choices) choice) AS its_lists) of_choices
              WHERE line_key = ANY (p_line_keys) AND state IN ('unconfirmed', 'waiting')
                AND NOT its_lists && lists.live COLLATE "default"
              LIMIT batch_size
              FOR NO KEY UPDATE OF requests) was
        WHERE r.key = was.key
        RETURNING r.*, was.state = 'waiting' AND its_lists && lists.news COLLATE "default" AS is_told
    ), told AS (
        INSERT INTO mails (kind, about, event_key, email, language, request_id, is_bulk)
        SELECT 'list_closed', gen_random_uuid(), e.key, email, language, p_request_id, true
        FROM closed
        JOIN events e ON e.key = substring(choices[1] FROM '^\d+')::integer
        WHERE is_told AND email IS NOT NULL
    )
    SELECT count(*) INTO closed_count FROM closed;

    IF closed_count < batch_size THEN
        DELETE FROM waiting_lists
        WHERE (event_key, pool_key) IN (SELECT event_key, pool_key FROM unnest(lists.dead));
        PERFORM take_over(event_key, pool_key) FROM unnest(lists.dead); -- it may be on again by now
    END IF;
    RETURN closed_count = batch_size;
END
$$;
