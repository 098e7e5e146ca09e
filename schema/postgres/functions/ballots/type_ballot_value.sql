-- Takes the round's randomness from the operator, once the relays have failed to give it.
--
-- outcome: typed (body: the ballot), no_ballot, wrong_value or not_waiting.
CREATE OR REPLACE FUNCTION type_ballot_value(
    p_kind text, p_line_id text, p_value text, p_request_id text, OUT outcome text, OUT body jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    typed constant bytea := decode(p_value, 'hex');
    ballot constant ballots := lock_ballot((SELECT line_key FROM ballot_of(p_kind, p_line_id)), false);
BEGIN
    outcome := CASE
        WHEN ballot.key IS NULL THEN 'no_ballot'
        WHEN ballot.value = typed THEN 'typed' -- a repeat
        WHEN ballot_state(ballot) <> 'waiting' THEN 'not_waiting'
        -- Both look like a value, stand next to it on the page, and could never be taken back.
        WHEN typed IN (ballot.sha256, decode(beacon_chain(), 'hex')) THEN 'wrong_value'
    END;
    IF outcome IS NULL AND set_ballot_value(ballot.key, typed, true, p_request_id) THEN
        outcome := 'typed';
        PERFORM record_action('ballot.value', p_line_id, NULL, NULL,
                              jsonb_build_object('beaconValue', encode(typed, 'hex')));
    END IF;
    outcome := coalesce(outcome, 'not_waiting');
    body := CASE WHEN outcome = 'typed' THEN show_ballot(p_kind, p_line_id) END;
END
$$;
