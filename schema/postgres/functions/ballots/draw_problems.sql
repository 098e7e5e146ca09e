-- For the audit: a draw of the event, or of its tour, that cannot go on.
CREATE OR REPLACE FUNCTION draw_problems(event events)
RETURNS TABLE (code text, detail text)
LANGUAGE sql STABLE AS $$
    SELECT 'draw_stuck', format('The draw has failed after rank %s, and is being tried again: %s', served, failure)
    FROM ballots
    JOIN draws ON ballot_key = key
    WHERE line_key IN (event.key, event.tour_key) AND failure IS NOT NULL
$$;
