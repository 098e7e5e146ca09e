-- An event's settings once it starts at the request's `startsAt`. The times that hang on the start
-- move by as much, unless the request gives them. `moved` has each that changed, by its name.
CREATE OR REPLACE FUNCTION postponed_settings(
    INOUT settings jsonb, p jsonb, OUT moved jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    now constant timestamptz := clock_timestamp();
    starts_at constant timestamptz := from_rfc3339(p ->> 'startsAt');
    -- In seconds, since an interval's days would follow the session's zone.
    shift constant interval := make_interval(secs => coalesce(
        extract(epoch FROM starts_at - from_rfc3339(settings ->> 'startsAt')), 0));
    name text;
    was timestamptz;
    moment timestamptz;
BEGIN
    moved := '{}';
    settings := settings || jsonb_build_object('startsAt', p -> 'startsAt');

    FOREACH name IN ARRAY '{doorsAt, endsAt, codesAt, saleClosesAt, transfers.until, names.until}'::text[] LOOP
        was := from_rfc3339(settings #>> string_to_array(name, '.'));
        moment := coalesce(from_rfc3339(p ->> name), was + shift);

        IF moment NOT BETWEEN '1970-01-01Z' AND '9999-12-31Z' THEN
            moment := was; -- such a time stands for always or never
        ELSIF name IN ('codesAt', 'saleClosesAt') AND was <= now THEN
            moment := was; -- codes that are out stay out, and a sale that was stopped stays so
        ELSIF name = 'codesAt' AND was IS NOT NULL THEN
            moment := least(moment, from_rfc3339(settings ->> 'doorsAt'), starts_at);
        ELSIF name = 'saleClosesAt'
              AND moment <= greatest(now, from_rfc3339(settings ->> 'saleOpensAt')) THEN
            moment := least(was, starts_at); -- an earlier date must not end the sale by surprise
        END IF;

        CONTINUE WHEN moment IS NOT DISTINCT FROM was;
        moved := moved || jsonb_build_object(name, coalesce(p ->> name, rfc3339(moment)));
        settings := jsonb_set(settings, string_to_array(name, '.'), moved -> name);
    END LOOP;
END
$$;
