-- Takes away a ballot that has no confirmed entry and no fixed list, so that nobody loses a chance.
--
-- outcome: removed, no_ballot, ballot_fixed or has_entries.
CREATE OR REPLACE FUNCTION remove_ballot(
    p_kind text, p_line_id text, p_request_id text, OUT outcome text, OUT body jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    ballot ballots;
BEGIN
    PERFORM lock_stock(p_line_id);
    ballot := lock_ballot((SELECT line_key FROM ballot_of(p_kind, p_line_id)), false);
    outcome := CASE
        WHEN ballot.key IS NULL THEN 'no_ballot'
        WHEN ballot_state(ballot) NOT IN ('scheduled', 'open', 'refused') THEN 'ballot_fixed'
        WHEN EXISTS (SELECT FROM ballot_entries WHERE ballot_key = ballot.key AND is_confirmed)
        THEN 'has_entries'
        ELSE 'removed'
    END;
    IF outcome <> 'removed' THEN
        RETURN;
    END IF;

    DELETE FROM ballot_entries WHERE ballot_key = ballot.key;
    DELETE FROM ballots WHERE key = ballot.key;
    PERFORM keep_for_ballot(ballot.line_key, false);
    ballot.state := 'removed';
    PERFORM publish_ballot(ballot, p_request_id);
    PERFORM record_action('ballot.remove', p_line_id, NULL, jsonb_build_object(
        'opensAt', rfc3339(ballot.opens_at), 'closesAt', rfc3339(ballot.closes_at)), NULL);
END
$$;
