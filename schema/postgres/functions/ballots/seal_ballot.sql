-- Fixes a list whose pages are all written, by publishing their digest, unless that is too late.
-- `p_id` is the ballot's as it was when the first page was read.
CREATE OR REPLACE FUNCTION seal_ballot(p_id uuid, p_sha256 bytea, p_request_id text)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    ballot ballots := lock_ballot((SELECT line_key FROM ballots WHERE id = p_id), false);
BEGIN
    UPDATE ballots
    SET state = 'fixed', sha256 = p_sha256, fixed_at = clock_timestamp()
    WHERE key = ballot.key AND id = p_id AND state = 'fixing' AND NOT is_too_late_to_fix(ballots)
      AND NOT EXISTS (SELECT FROM database_refusal() WHERE refusal IS NOT NULL)
    RETURNING * INTO ballot;
    IF FOUND THEN
        PERFORM tell_entrants(ballot, p_request_id);
    END IF;
END
$$;
