-- What an event's or a tour's own document says of its ballot. Null if it has none.
CREATE OR REPLACE FUNCTION ballot_summary(p_line_key integer)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_build_object('state', ballot_state(ballots), 'opensAt', rfc3339(opens_at),
                              'closesAt', rfc3339(closes_at))
    FROM ballots
    WHERE line_key = p_line_key
$$;
