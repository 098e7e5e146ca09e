-- An entry as its fan sees it.
CREATE OR REPLACE FUNCTION entry_json(entry ballot_entries)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_build_object(
        'id', entry.id,
        'state', CASE WHEN entry.is_confirmed THEN 'entered'
                      WHEN ballot_state(ballots) IN ('scheduled', 'open') THEN 'unconfirmed'
                      ELSE 'leftOut' END,
        'quantity', entry.quantity,
        'choices', entry.choices,
        'email', entry.email,
        'line', CASE WHEN entry.is_confirmed THEN ballot_line(entry) END,
        'rank', NULL, 'position', NULL, 'offer', NULL)
        || coalesce(CASE WHEN entry.is_confirmed AND value IS NOT NULL THEN ballot_result(entry) END, '{}')
    FROM ballots
    WHERE key = entry.ballot_key
$$;
