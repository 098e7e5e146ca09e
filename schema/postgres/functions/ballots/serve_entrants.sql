-- Goes on down the listed ranks, and offers each party the first of its choices that has room.
--
-- `no_room` remembers each choice that was too full for a party, so that the many who follow cost no
-- try. It is true only until places come back, which leaves a row in `list_wakes`. Those places are
-- owed to the parties that did not fit, and serve_list() finds them before the draw goes on.
CREATE OR REPLACE FUNCTION serve_entrants(ballot ballots, INOUT draw draws, p_request_id text)
LANGUAGE plpgsql
-- As on the sale's connections, for hold(): see db/pools.c.
SET enable_seqscan = off
SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    batch_size constant integer := 50; -- PostgreSQL slows down past 64 subtransactions
    line_keys constant integer[] := ballot.line_key || ARRAY(SELECT key FROM ballot_nights(ballot.line_key));
    has_come_back boolean;
    tries integer := 0;
    request requests;
    choice text;
    outcome text;
    reached integer := draw.listed;
BEGIN
    WITH taken AS (DELETE FROM list_wakes WHERE line_key = ANY (line_keys) RETURNING rewind_to)
    SELECT count(*) > count(rewind_to) INTO has_come_back FROM taken;

    IF has_come_back AND EXISTS (SELECT FROM requests
                                 WHERE line_key = ballot.line_key AND state = 'waiting' AND place <= draw.served) THEN
        draw.no_room := '{}';
        DELETE FROM list_cursors WHERE line_key = ANY (line_keys);
        IF (serve_list(ballot.line_key, draw.served, batch_size, p_request_id)).has_more THEN
            INSERT INTO list_wakes (line_key) VALUES (ballot.line_key);
        END IF;
        SELECT count(*), coalesce(sum(quantity), 0) INTO draw.offers, draw.places
        FROM requests
        WHERE line_key = ballot.line_key AND state IN ('offered', 'bought', 'lapsed', 'declined')
          AND place <= draw.served;
        RETURN;
    END IF;

    <<parties>>
    FOR request IN
        SELECT * FROM requests
        WHERE line_key = ballot.line_key AND state = 'waiting' AND place > draw.served AND place <= draw.listed
          AND EXISTS (SELECT FROM unnest(choices) each
                      WHERE (quantity >= (draw.no_room -> each)::integer) IS NOT TRUE)
        ORDER BY place
    LOOP
        FOREACH choice IN ARRAY request.choices LOOP
            CONTINUE WHEN request.quantity >= (draw.no_room -> choice)::integer;
            request.choices := ARRAY[choice];
            outcome := make_offer(request, p_request_id, true, p_mailed_by => draw.mailed_by);
            tries := tries + 1;

            IF outcome = 'busy' THEN
                reached := request.place - 1;
                EXIT parties;
            ELSIF outcome = 'no_fit' THEN
                draw.no_room := draw.no_room || jsonb_build_object(choice, request.quantity);
            ELSIF outcome = 'offered' THEN
                draw.offers := draw.offers + 1;
                draw.places := draw.places + request.quantity;
                draw.mailed_by := greatest(draw.mailed_by, clock_timestamp()) + time_for_a_mail();
                EXIT;
            END IF;
        END LOOP;
        IF tries >= batch_size THEN
            reached := request.place;
            EXIT;
        END IF;
    END LOOP;
    draw.served := reached;

    IF tries > 0 AND EXISTS (SELECT FROM list_wakes WHERE line_key = ANY (line_keys) AND rewind_to IS NULL) THEN
        RAISE serialization_failure USING MESSAGE = 'places came back, and may have gone to the wrong party';
    END IF;
END
$$;
