-- When returns of an event, or of its slot, stop being taken and sold: two hours before the start.
-- It is sooner if the doors open sooner, since a scanner that is offline tells nobody that a ticket
-- has been used. It is -infinity where there are no returns.
CREATE OR REPLACE FUNCTION returns_end(event events, p_pool_key integer)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    notice constant interval := '2 hours';
    settings constant jsonb := event.settings;
BEGIN
    IF NOT settings @> '{"waitlist": {"enabled": true, "returns": true}}'
            OR cancellation_of(event.key, p_pool_key) IS NOT NULL THEN
        RETURN '-infinity';
    END IF;
    RETURN least(event.closes_at, coalesce(
        (SELECT least(starts_at - notice, sales_end_at,
                      starts_at - make_interval(mins => (settings ->> 'entryGraceMinutes')::integer))
         FROM pools
         WHERE key = p_pool_key AND is_slot),
        least(from_rfc3339(settings ->> 'startsAt') - notice, from_rfc3339(settings ->> 'doorsAt'))));
END
$$;
