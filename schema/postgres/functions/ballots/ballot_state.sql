-- A ballot's state as the API names it. The clock, not the stored state, says whether it takes entries.
CREATE OR REPLACE FUNCTION ballot_state(ballot ballots)
RETURNS text
LANGUAGE sql AS $$
    SELECT CASE
        WHEN ballot.state = 'open' AND clock_timestamp() >= ballot.closes_at THEN 'fixing'
        WHEN ballot.state = 'open' AND clock_timestamp() < ballot.opens_at THEN 'scheduled'
        WHEN ballot.state = 'fixed' AND ballot.beacon_fault IS NOT NULL THEN 'waiting'
        ELSE ballot.state
    END
$$;
