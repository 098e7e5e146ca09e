-- Returns a line's ballot, all null if it has none, as it is once we have its lock. Entries share
-- the lock and read the clock after it, and the close takes it alone. So no entry changes after the
-- list has begun. It comes after lock_stock(), and before a bar's lock and the entry's row.
CREATE OR REPLACE FUNCTION lock_ballot(p_line_key integer, p_is_shared boolean)
RETURNS ballots
LANGUAGE plpgsql AS $$
DECLARE
    ballot ballots;
BEGIN
    IF p_is_shared THEN
        PERFORM pg_advisory_xact_lock_shared(7039, p_line_key);
        SELECT * INTO ballot FROM ballots WHERE line_key = p_line_key;
    ELSE
        PERFORM pg_advisory_xact_lock(7039, p_line_key);
        SELECT * INTO ballot FROM ballots WHERE line_key = p_line_key FOR NO KEY UPDATE;
    END IF;
    RETURN ballot;
END
$$;
