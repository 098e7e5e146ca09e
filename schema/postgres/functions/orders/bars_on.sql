-- The bars that keep any of these bar_subjects() from an event. It is inlined into hold()'s first
-- statement. Everything else calls is_barred(), which also takes the locks.
CREATE OR REPLACE FUNCTION bars_on(p_subjects text[], p_event_key integer, p_tour_key integer)
RETURNS TABLE (line_key integer)
LANGUAGE sql STABLE AS $$
    SELECT line_key
    FROM bars
    WHERE subject = ANY (p_subjects) AND (line_key = 0 OR line_key = p_event_key OR line_key = p_tour_key)
$$;
