-- The `may.transfer` of a paid order, or null if its tickets cannot change hands now.
CREATE OR REPLACE FUNCTION transfer_terms(the_order orders, event events)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    ends_at constant timestamptz := transfers_end(the_order, event);
BEGIN
    RETURN CASE WHEN ends_at > clock_timestamp()
                THEN jsonb_build_object('until', rfc3339(nullif(ends_at, 'infinity'))) END;
END
$$;
