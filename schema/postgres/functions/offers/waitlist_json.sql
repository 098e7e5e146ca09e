-- What anyone may know of an event's waiting list. With timed entry, it is open once any slot's is.
CREATE OR REPLACE FUNCTION waitlist_json(event events)
RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT (event.settings -> 'waitlist') || jsonb_build_object(
        'open', count(*) > 0,
        'keepPlaceUntil', rfc3339(max(offers_from) FILTER (WHERE offers_from > statement_timestamp())))
    FROM waiting_lists
    WHERE event_key = event.key AND NOT is_ending AND offers_from < 'infinity'
      AND event.closes_at > statement_timestamp()
$$;
