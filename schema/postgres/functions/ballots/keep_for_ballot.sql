-- Says whether the places of an event, or of a tour's nights, are kept for a ballot. While they are,
-- hold() refuses the public and the line takes nobody.
CREATE OR REPLACE FUNCTION keep_for_ballot(p_line_key integer, p_is_kept boolean)
RETURNS void
LANGUAGE sql AS $$
    UPDATE lines
    SET awaits_ballot = p_is_kept, version = version + 1
    WHERE p_line_key IN (key, tour_key) AND awaits_ballot <> p_is_kept
$$;
