-- The server of offers: one batch, for db/batches.c.
--
-- A list takes over at the first sell-out (take_over). From then on, whoever takes a place must first
-- ask list_wants(), so the list's claim does not depend on this function, which only has to be prompt.
-- Whatever frees a place or adds a party leaves a row in `list_wakes`. A batch takes the rows of the
-- event or tour that has waited longest, and offers places to the first parties that fit. It is one
-- transaction, so a kill loses nothing, and an advisory lock keeps other replicas off that list.
--
-- It does not share the pace of other background work, so no offer waits behind a long job.
CREATE OR REPLACE FUNCTION serve_lists(p_request_id text, OUT rest_ms integer, OUT failure text)
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
    batch_size constant integer := 25; -- PostgreSQL slows down past 64 subtransactions
    longest_sleep constant interval := '10 minutes'; -- a bar may be lifted, or a slot's sale end
    at constant timestamptz := clock_timestamp();
    -- By this connection. A new one looks at every event, since nobody may have for a while.
    looked_at constant timestamptz :=
        coalesce(nullif(current_setting('onsale.lists_looked_at', true), ''), '-infinity');
    scope integer;
    line_keys integer[];
    served record;
    has_more boolean;
    next_at timestamptz;
BEGIN
    IF NOT EXISTS (SELECT FROM events WHERE has_list)
            OR EXISTS (SELECT FROM database_refusal() WHERE refusal IS NOT NULL) THEN
        RETURN;
    END IF;

    -- A purchase does not look for the sell-out that it causes, so that it costs no more.
    PERFORM take_over(e.key, slot_key)
    FROM events e,
         LATERAL (SELECT DISTINCT coalesce(slot.key, 0) AS slot_key
                  FROM (SELECT pool_key FROM orders
                        WHERE event_key = e.key AND changed_at > looked_at - interval '5 seconds'
                        ORDER BY changed_at DESC LIMIT 1000) recent
                  LEFT JOIN pools slot ON slot.key = recent.pool_key AND is_slot
                  ORDER BY 1) selling
    WHERE has_list AND closes_at > at;
    PERFORM set_config('onsale.lists_looked_at', rfc3339(at), false);

    FOR scope IN
        SELECT coalesce((SELECT tour_key FROM events WHERE key = line_key), line_key)
        FROM list_wakes
        WHERE due_at <= at
          AND NOT EXISTS (SELECT FROM lines WHERE key = line_key AND awaits_ballot) -- left for its draw
        ORDER BY due_at
    LOOP
        EXIT WHEN pg_try_advisory_xact_lock(7036, scope);
        scope := NULL;
    END LOOP;
    IF scope IS NULL THEN
        RETURN;
    END IF;
    line_keys := scope || ARRAY(SELECT key FROM events WHERE tour_key = scope);

    WITH taken AS (DELETE FROM list_wakes WHERE line_key = ANY (line_keys) RETURNING *)
    UPDATE list_cursors c
    SET place = rewind_to
    FROM (SELECT line_key, min(rewind_to) AS rewind_to FROM taken GROUP BY 1) wake
    WHERE c.line_key = wake.line_key AND c.place > rewind_to;

    BEGIN -- a fault in one list must not stop the others
        has_more := close_requests(line_keys, p_request_id);
        served := serve_list(scope, NULL, batch_size, p_request_id);
        has_more := has_more OR served.has_more OR served.offers > 0;

        -- What is left is on general sale. An idle line is reported again only when its version changes.
        IF NOT has_more AND (SELECT has_queue FROM lines WHERE key = scope)
                AND (line_stock(scope, 1)).available > 0 THEN
            UPDATE lines SET stock_version = stock_version + 1
            WHERE key = (SELECT key FROM lines WHERE key = scope FOR NO KEY UPDATE SKIP LOCKED);
            has_more := NOT FOUND;
        END IF;
    EXCEPTION WHEN OTHERS THEN
        failure := format('the list of %s: %s', (SELECT id FROM lines WHERE key = scope), SQLERRM);
    END;

    next_at := CASE
        WHEN failure IS NOT NULL THEN at + interval '5 seconds'
        WHEN has_more THEN clock_timestamp() + interval '20 milliseconds'
        WHEN EXISTS (SELECT FROM requests WHERE line_key = ANY (line_keys) AND state IN ('unconfirmed', 'waiting'))
        THEN least(at + longest_sleep, (SELECT min(closes_at) FROM lines
                                        WHERE key = ANY (line_keys) AND closes_at > at))
    END;
    next_at := least(next_at, (SELECT min(offers_from) FROM waiting_lists
                               WHERE event_key = ANY (line_keys) AND offers_from > at));
    INSERT INTO list_wakes (line_key, due_at) SELECT scope, next_at WHERE next_at < 'infinity';
    rest_ms := 20 + ms_between(at, clock_timestamp());
END
$$;
