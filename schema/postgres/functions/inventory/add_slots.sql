-- Adds a slot for each of the times on each open day. Those that exist already are left alone, and those
-- that were over before today are left out. `p` is the request, checked, with `weekdays` as ISO numbers.
--
-- A plan may contradict the slots that exist: it gives them other terms, or has their date in `except`.
-- Those are counted as `differing`.
--
-- outcome: added (body: the counts), no_event, seated_event, no_open_day, in_the_past, too_many_slots,
-- event_cancelled, or clock_change (body: the local times that the clocks skip or repeat).
CREATE OR REPLACE FUNCTION add_slots(p_event_id text, p jsonb, OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET timezone = 'UTC' -- so that the event's zone lasts only for this call
AS $$
DECLARE
    event constant events := lock_stock(p_event_id);
    size constant bigint := p ->> 'capacity';
    length constant interval := make_interval(mins => (p ->> 'minutes')::integer);
    cutoff constant interval := make_interval(mins => (p ->> 'cutoffMinutes')::integer);
    planned timestamp[];
    wanted timestamp[];
    differing bigint;
    missing timestamp[];
BEGIN
    IF event.key IS NULL THEN
        outcome := 'no_event';
        RETURN;
    END IF;
    -- AT TIME ZONE would take a zone such as CET for the abbreviation, which has no summer time.
    PERFORM set_config('timezone', current_zone_name(event.settings ->> 'timeZone'), true);

    planned := ARRAY(
        SELECT day + time::time
        FROM open_days(p) day, jsonb_array_elements_text(p -> 'times') time
        ORDER BY 1);
    wanted := ARRAY(SELECT local FROM unnest(planned) local
                    WHERE local + length >= clock_timestamp()::date);
    missing := ARRAY(
        SELECT local
        FROM unnest(wanted) local
        WHERE NOT EXISTS (SELECT FROM pools
                          WHERE event_key = event.key AND is_slot
                            AND name = to_char(local, 'YYYY-MM-DD"T"HH24:MI')));

    differing := (
        SELECT count(*)
        FROM pools
        WHERE event_key = event.key AND is_slot AND p -> 'times' ? right(name, 5)
          AND name BETWEEN p ->> 'from' AND (p ->> 'to') || '~'
          AND last_entry_at >= clock_timestamp()::date
          AND CASE WHEN left(name, 10) IN (SELECT to_char(open_days(p), 'YYYY-MM-DD'))
                   THEN (capacity, prices, last_entry_at, sales_end_at, closed)
                        <> (size, p -> 'prices', starts_at + length, starts_at + length - cutoff, false)
                   ELSE p -> 'except' ? left(name, 10) AND NOT closed
              END);

    SELECT json_agg(json_build_object(
               'slot', to_char(local, 'YYYY-MM-DD"T"HH24:MI'),
               'clocks', CASE WHEN occurrences = 0 THEN 'skip' ELSE 'repeat' END) ORDER BY local)
    INTO body
    FROM unnest(missing) local, local_time_occurrences(local) occurrences
    WHERE occurrences <> 1;

    outcome := CASE
        WHEN event.cancelled_by IS NOT NULL THEN 'event_cancelled'
        -- Only the first slots are refused: an event that has both kinds has chosen to.
        WHEN NOT p @> '{"mixed": true}'
             AND NOT EXISTS (SELECT FROM pools WHERE event_key = event.key AND is_slot)
             AND (EXISTS (SELECT FROM sections WHERE event_key = event.key)
                  OR EXISTS (SELECT FROM pools WHERE event_key = event.key))
        THEN 'seated_event'
        WHEN planned = '{}' THEN 'no_open_day'
        WHEN wanted = '{}' THEN 'in_the_past'
        WHEN body IS NOT NULL THEN 'clock_change'
        WHEN slots_too_many(event.key, cardinality(missing), cardinality(missing) * size)
        THEN 'too_many_slots'
        ELSE 'added'
    END;
    IF outcome <> 'added' THEN
        RETURN;
    END IF;

    INSERT INTO pools (event_key, is_slot, name, starts_at, starts_local, last_entry_at,
                       sales_end_at, prices, capacity, unmade)
    SELECT event.key, true, to_char(local, 'YYYY-MM-DD"T"HH24:MI'), start,
           to_char(start, 'YYYY-MM-DD"T"HH24:MI:SSTZH:TZM'), start + length,
           start + length - cutoff, p -> 'prices', size, size
    FROM unnest(missing) local, CAST(local AS timestamptz) start;

    -- The sale may open in a minute, before autovacuum has told the planner of these rows.
    IF cardinality(missing) >= 100 THEN
        ANALYZE (SKIP_LOCKED) pools;
    END IF;
    PERFORM stock_changed(event.key);
    PERFORM record_action('slots.add', p_event_id, NULL, NULL, jsonb_build_object(
        'about', jsonb_build_object('slots', ARRAY(SELECT to_char(unnest(missing), 'YYYY-MM-DD"T"HH24:MI'))),
        'capacity', size, 'minutes', p -> 'minutes', 'cutoffMinutes', p -> 'cutoffMinutes',
        'prices', p -> 'prices'))
    WHERE missing <> '{}';
    body := json_build_object('added', cardinality(missing),
                              'existing', cardinality(wanted) - cardinality(missing),
                              'differing', differing,
                              'past', cardinality(planned) - cardinality(wanted),
                              'places', cardinality(missing) * size);
END
$$;
