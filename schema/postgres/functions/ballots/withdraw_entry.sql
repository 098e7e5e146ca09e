-- Takes the applicant's entry back. After the close it stays in the list, and its fan can only leave
-- the waiting list that the draw has made.
--
-- outcome: withdrawn, no_ballot, no_entry or ballot_closed.
CREATE OR REPLACE FUNCTION withdraw_entry(
    p_kind text, p_line_id text, p jsonb, OUT outcome text, OUT body jsonb)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    ballot constant ballots := lock_ballot((SELECT line_key FROM ballot_of(p_kind, p_line_id)), true);
    entry constant ballot_entries := find_entry(ballot.key, p);
BEGIN
    IF ballot.key IS NULL THEN
        outcome := 'no_ballot';
    ELSIF entry.id IS NULL THEN
        outcome := 'no_entry';
    ELSIF ballot_state(ballot) IN ('scheduled', 'open', 'refused', 'cancelled') OR NOT entry.is_confirmed THEN
        DELETE FROM ballot_entries WHERE id = entry.id AND is_confirmed = entry.is_confirmed;
        outcome := CASE WHEN FOUND THEN 'withdrawn'
                        ELSE (withdraw_entry(p_kind, p_line_id, p)).outcome END; -- confirmed meanwhile
    ELSE
        outcome := CASE WHEN leave_draw(entry) THEN 'withdrawn' ELSE 'ballot_closed' END;
    END IF;
END
$$;
