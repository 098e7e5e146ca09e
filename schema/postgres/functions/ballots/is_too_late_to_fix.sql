-- A list must be public before its round. The minute allows for caches, and for a clock that is slow.
CREATE OR REPLACE FUNCTION is_too_late_to_fix(ballot ballots)
RETURNS boolean
LANGUAGE sql AS $$
    SELECT clock_timestamp() >= ballot.round_at - interval '1 minute'
$$;
