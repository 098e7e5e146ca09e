-- Tells Kafka's consumers how a ballot now stands, once for each of its events.
CREATE OR REPLACE FUNCTION publish_ballot(ballot ballots, p_request_id text)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM publish_change('ballot', key, NULL, jsonb_build_object('ballot', jsonb_build_object(
        'state', ballot.state, 'closesAt', rfc3339(ballot.closes_at), 'round', ballot.round,
        'sha256', encode(ballot.sha256, 'hex'), 'value', encode(ballot.value, 'hex'))), p_request_id)
    FROM ballot_nights(ballot.line_key);
END
$$;
