-- Each local day's state, by default from today to the last slot, for a year at most.
-- Null if there is no such event.
CREATE OR REPLACE FUNCTION calendar(p_event_id text, p_from date, p_to date)
RETURNS json
LANGUAGE plpgsql
SET timezone = 'UTC' -- so that the event's zone lasts only for this call
SET enable_seqscan = off -- as in stock()
AS $$
DECLARE
    event constant events := (SELECT events FROM events WHERE id = p_event_id);
    at constant timestamptz := clock_timestamp();
    slot_days record;
BEGIN
    IF event.key IS NULL THEN
        RETURN NULL;
    END IF;
    PERFORM set_config('timezone', current_zone_name(event.settings ->> 'timeZone'), true);
    SELECT left(min(name), 10)::date AS first, left(max(name), 10)::date AS last INTO slot_days
    FROM pools
    WHERE event_key = event.key AND is_slot;
    p_from := coalesce(p_from, greatest(at::date, slot_days.first));
    p_to := least(coalesce(p_to, slot_days.last, p_from - 1), p_from + 365);

    RETURN json_build_object('days', ARRAY(
        SELECT to_json(day)
        FROM generate_series(0, p_to - p_from) nth,
             LATERAL (
                 SELECT p_from + nth AS date,
                        CASE WHEN bool_or(is_open AND has_free_place) THEN 'open'
                             WHEN bool_or(is_open) THEN 'soldOut'
                             WHEN bool_or(NOT closed) THEN 'ended'
                             ELSE 'closed'
                        END AS state,
                        count(*) FILTER (WHERE is_open AND has_free_place) AS "openSlots"
                 FROM (SELECT closed,
                              pool_is_open(pools, at) AS is_open,
                              (unmade > 0 OR (
                                  SELECT true FROM places
                                  WHERE pool_key = pools.key AND order_id IS NULL AND NOT blocked
                                  ORDER BY rank LIMIT 1) IS TRUE)
                                  AND NOT (event.has_list AND list_is_paused(event.key, pools.key))
                                  AS has_free_place
                       FROM pools
                       WHERE event_key = event.key AND is_slot
                         AND name BETWEEN to_char(p_from + nth, 'YYYY-MM-DD')
                                      AND to_char(p_from + nth, 'YYYY-MM-DD~')
                       OFFSET 0) slot
             ) day
        ORDER BY nth));
END
$$;
