-- A moment as one of a mail's `values`, which then reads in the event's zone and the mail's language.
CREATE OR REPLACE FUNCTION mail_time(event events, moment timestamptz)
RETURNS jsonb
LANGUAGE plpgsql STRICT
SET timezone = 'UTC' -- so that the event's zone lasts only for this call
AS $$
BEGIN
    PERFORM set_config('timezone', current_zone_name(event.settings ->> 'timeZone'), true);
    RETURN jsonb_build_object('localTime', to_char(moment, 'YYYY-MM-DD"T"HH24:MI'));
END
$$;
