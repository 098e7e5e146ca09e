-- Takes a drawn entry off the waiting list, and gives up its open offer. The entry keeps its line and
-- its rank. False if the draw has not listed it.
CREATE OR REPLACE FUNCTION leave_draw(entry ballot_entries)
RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM end_request(request_key) FROM drawn_entry(entry) WHERE request_key IS NOT NULL;
    RETURN FOUND;
END
$$;
