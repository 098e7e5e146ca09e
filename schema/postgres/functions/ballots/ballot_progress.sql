-- How far the draw has come, or null before the beacon's value is stored.
CREATE OR REPLACE FUNCTION ballot_progress(ballot ballots)
RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'ranked', is_ranked IS TRUE, 'listed', coalesce(served, 0), 'offers', coalesce(offers, 0),
        'places', coalesce(places, 0), 'drawnAt', rfc3339(finished_at))
    FROM (SELECT WHERE ballot.value IS NOT NULL) begun
    LEFT JOIN draws ON ballot_key = ballot.key
$$;
