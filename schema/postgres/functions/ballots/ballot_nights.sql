-- The events whose places a ballot of this line gives out: the event itself, or the tour's nights.
CREATE OR REPLACE FUNCTION ballot_nights(p_line_key integer)
RETURNS SETOF events
LANGUAGE sql STABLE AS $$
    SELECT * FROM events WHERE key = p_line_key OR tour_key = p_line_key
$$;
