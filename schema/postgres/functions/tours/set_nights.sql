-- Makes these events the tour's nights, or refuses and changes nothing. The caller has the tour's
-- lock_stock(). A night comes or goes only while it has no orders, since those were counted against
-- another limit, and while nobody has joined its own line, since they would lose their place. Until
-- a ballot with entries is drawn, none goes, since its entrants would lose it unseen. From the close none
-- comes either, since the ranks that the draw had passed would miss it.
--
-- refusal: unknown_night, night_of_other_tour, night_in_use or mixed_currencies. `particulars` lists
-- the events at fault.
CREATE OR REPLACE FUNCTION set_nights(
    p_tour_key integer, p_ids text[], OUT refusal text, OUT particulars json)
LANGUAGE plpgsql AS $$
DECLARE
    moving constant text[] := ARRAY(
        SELECT id FROM events
        WHERE (id = ANY (p_ids)) <> (tour_key IS NOT DISTINCT FROM p_tour_key)
        ORDER BY id);
    ballot constant text := (
        SELECT ballot_state(b) FROM ballots b
        WHERE line_key = p_tour_key
          AND EXISTS (SELECT FROM ballot_entries WHERE ballot_key = b.key AND is_confirmed));
BEGIN
    PERFORM lock_stock(id) FROM unnest(moving) id;
    -- Waits for the holds in flight, so that the check below sees their orders.
    PERFORM pg_advisory_xact_lock(7003, hashtext(id)) FROM unnest(moving) id;
    PERFORM FROM events WHERE id = ANY (moving) ORDER BY id FOR NO KEY UPDATE;

    SELECT fault, json_agg(id ORDER BY id) INTO refusal, particulars
    FROM (SELECT id, CASE
              -- An event that was created during the wait is not locked, and so not yet known.
              WHEN night.key IS NULL OR NOT is_real(night) OR is_deleting OR NOT may_work_on(id)
                   OR NOT (id = ANY (moving) OR tour_key IS NOT DISTINCT FROM p_tour_key)
              THEN 'unknown_night'
              WHEN tour_key <> p_tour_key THEN 'night_of_other_tour'
              WHEN id = ANY (moving)
                   AND (line_is_touched(night) OR EXISTS (SELECT FROM ballots WHERE line_key = night.key)
                        OR ballot IN ('fixing', 'fixed', 'waiting', 'drawing')
                        OR ballot IN ('scheduled', 'open', 'refused') AND id <> ALL (p_ids))
              THEN 'night_in_use'
              WHEN id = ANY (p_ids) AND currency <> (SELECT currency FROM events WHERE id = p_ids[1])
              THEN 'mixed_currencies'
          END AS fault
          FROM (SELECT DISTINCT unnest(p_ids || moving) AS id) named
          LEFT JOIN events night USING (id)) checked
    WHERE fault IS NOT NULL
    GROUP BY fault
    ORDER BY fault DESC
    LIMIT 1;

    UPDATE events
    SET tour_key = CASE WHEN id = ANY (p_ids) THEN p_tour_key END,
        awaits_ballot = id = ANY (p_ids) AND (SELECT awaits_ballot FROM tours WHERE key = p_tour_key),
        version = version + 1
    WHERE id = ANY (moving) AND refusal IS NULL;
    PERFORM record_action(CASE WHEN night = ANY (p_ids) THEN 'event.joinTour' ELSE 'event.leaveTour' END,
                          night, NULL, NULL,
                          jsonb_build_object('about', jsonb_build_object('tour', tours.id)))
    FROM unnest(moving) night, tours
    WHERE tours.key = p_tour_key AND refusal IS NULL;
END
$$;
