-- A request's position among those who wait for its event or its slot. The first is 1.
--
-- It counts at most twice `step` rows, however long the list. Further back than `step`, the count
-- starts from the nearest of list_rungs, which mark every `step`th place. The one reader who finds
-- the rungs old counts them anew, so a list that nobody looks at costs nothing.
CREATE OR REPLACE FUNCTION list_position(request requests)
RETURNS integer
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_bitmapscan = off
SET enable_sort = off
SET jit = off
AS $$
DECLARE
    step constant integer := 500;
    fresh_for constant interval := '15 seconds';
    counted integer;
    rung list_rungs;
BEGIN
    FOR from_rung IN 0..1 LOOP
        SELECT count(*) INTO counted
        FROM (SELECT FROM requests
              WHERE (line_key, pool_key) = (request.line_key, request.pool_key) AND state = 'waiting'
                AND place >= coalesce(rung.place, 0) AND place < request.place
              ORDER BY place
              LIMIT step) ahead;
        EXIT WHEN counted < step OR from_rung = 1;

        IF coalesce((SELECT counted_at FROM list_rungs
                     WHERE (line_key, pool_key) = (request.line_key, request.pool_key)
                     ORDER BY place LIMIT 1), '-infinity') < clock_timestamp() - fresh_for THEN
            IF pg_try_advisory_xact_lock(7041, request.line_key) THEN
                DELETE FROM list_rungs WHERE (line_key, pool_key) = (request.line_key, request.pool_key);
                INSERT INTO list_rungs (line_key, pool_key, place, ahead)
                SELECT request.line_key, request.pool_key, place, ahead
                FROM (SELECT place, row_number() OVER (ORDER BY place) - 1 AS ahead
                      FROM requests
                      WHERE (line_key, pool_key) = (request.line_key, request.pool_key)
                        AND state = 'waiting') numbered
                WHERE ahead % step = 0
                ON CONFLICT DO NOTHING;
            END IF;
        END IF;
        SELECT * INTO rung FROM list_rungs
        WHERE (line_key, pool_key) = (request.line_key, request.pool_key) AND place <= request.place
        ORDER BY place DESC
        LIMIT 1;
    END LOOP;
    RETURN CASE WHEN rung.place IS NULL THEN counted ELSE greatest(rung.ahead + counted, step) END + 1;
END
$$;
