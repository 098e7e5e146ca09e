-- What anyone may know of a ballot.
CREATE OR REPLACE FUNCTION ballot_json(ballot ballots)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT ballot_summary(line.key) || jsonb_build_object(
        'maxQuantity', line.max_per_customer,
        'choiceKind', CASE line.kind WHEN 'tour' THEN 'night' ELSE 'section' END,
        'choices', ballot_choices(line),
        'beacon', jsonb_build_object(
            'chain', beacon_chain(),
            'round', ballot.round,
            'at', rfc3339(ballot.round_at),
            'url', format('https://api.drand.sh/%s/public/%s', beacon_chain(), ballot.round),
            'value', encode(ballot.value, 'hex'),
            'typed', ballot.is_typed IS TRUE),
        'list', CASE WHEN ballot.sha256 IS NOT NULL THEN jsonb_build_object(
            'entries', ballot.entries,
            'sha256', digest,
            'fixedAt', rfc3339(ballot.fixed_at),
            'path', format('/%ss/%s/ballot/entries.txt?sha256=%s', line.kind, line.id, digest)) END,
        'earlier', ballot.earlier,
        'progress', ballot_progress(ballot))
    FROM lines line, encode(ballot.sha256, 'hex') digest
    WHERE line.key = ballot.line_key
$$;
