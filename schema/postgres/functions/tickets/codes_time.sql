-- When the codes come for a slot, or with null for the event's other places. It is -infinity if they
-- are not held back, and never after the door would admit. A later slot's is never earlier.
CREATE OR REPLACE FUNCTION codes_time(event events, p_slot_starts_at timestamptz)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    settings constant jsonb := event.settings;
    starts_at timestamptz;
    wanted timestamptz;
BEGIN
    IF coalesce(settings ->> 'codesAt', settings ->> 'codesHoursBefore') IS NULL THEN
        RETURN '-infinity';
    END IF;
    starts_at := coalesce(p_slot_starts_at, from_rfc3339(settings ->> 'startsAt'));
    wanted := coalesce(from_rfc3339(settings ->> 'codesAt'),
                       starts_at - make_interval(hours => (settings ->> 'codesHoursBefore')::integer),
                       '-infinity');
    RETURN least(wanted, coalesce(
        p_slot_starts_at - make_interval(mins => (settings ->> 'entryGraceMinutes')::integer),
        from_rfc3339(settings ->> 'doorsAt'),
        starts_at));
END
$$;
