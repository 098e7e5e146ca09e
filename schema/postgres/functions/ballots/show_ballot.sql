-- A ballot as staff see it. Null if there is none.
CREATE OR REPLACE FUNCTION show_ballot(p_kind text, p_line_id text)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT ballot_json(ballot) || jsonb_build_object(
        'beaconFault', beacon_fault,
        'counts', (SELECT jsonb_build_object(
                       'confirmed', count(*) FILTER (WHERE is_confirmed),
                       'unconfirmed', count(*) FILTER (WHERE NOT is_confirmed),
                       'tickets', coalesce(sum(quantity) FILTER (WHERE is_confirmed), 0))
                   FROM ballot_entries
                   WHERE ballot_key = ballot.key))
    FROM ballot_of(p_kind, p_line_id) ballot
$$;
