-- Starts the draw with the round's randomness. Only the first value ever counts.
CREATE OR REPLACE FUNCTION set_ballot_value(p_key integer, p_value bytea, p_is_typed boolean, p_request_id text)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    ballot ballots;
BEGIN
    UPDATE ballots
    SET state = 'drawing', value = p_value, is_typed = p_is_typed, value_at = clock_timestamp(),
        beacon_fault = NULL
    WHERE key = p_key AND state = 'fixed' AND round_at <= clock_timestamp()
    RETURNING * INTO ballot;
    IF FOUND THEN
        PERFORM publish_ballot(ballot, p_request_id);
    END IF;
    RETURN ballot.key IS NOT NULL;
END
$$;
