-- Deletes a batch of the ballot of a line that is being deleted, and says whether there was any.
CREATE OR REPLACE FUNCTION clear_ballot(p_line_key integer)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    ballot constant ballots := lock_ballot(p_line_key, false);
BEGIN
    DELETE FROM ballot_entries
    WHERE id = ANY (ARRAY(SELECT id FROM ballot_entries WHERE ballot_key = ballot.key LIMIT 20000));
    IF NOT FOUND THEN
        DELETE FROM ballots WHERE key = ballot.key;
    END IF;
    RETURN FOUND;
END
$$;
