-- What a line's board says of the waiting lists that have taken over from it, or null if none has.
-- Of a tour's nights, it names the hand-over that ends first.
CREATE OR REPLACE FUNCTION board_waitlist(p_event_keys integer[])
RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('waitlist', jsonb_build_object(
        'keepPlaceUntil', rfc3339(min(offers_from) FILTER (WHERE offers_from > statement_timestamp()))))
    FROM waiting_lists
    WHERE event_key = ANY (p_event_keys) AND offers_from < 'infinity'
    HAVING count(*) > 0
$$;
