-- What anyone may know of an event's latest postponement. Null if it has had none, or is cancelled.
CREATE OR REPLACE FUNCTION postponement_json(event events)
RETURNS json
LANGUAGE sql STABLE AS $$
    SELECT json_build_object('at', rfc3339(created_at),
                             'from', details -> 'formerStartsAt',
                             'refundsUntil', details -> 'refundsUntil',
                             'message', message)
    FROM changes
    WHERE event_key = event.key AND kind = 'postpone' AND event.cancelled_by IS NULL
    ORDER BY created_at DESC
    LIMIT 1
$$;
