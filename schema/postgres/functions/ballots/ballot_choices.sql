-- What an entry may choose from: a tour's nights that are published and not cancelled, or an
-- event's sections, of seats or to stand in.
CREATE OR REPLACE FUNCTION ballot_choices(line lines)
RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT CASE line.kind
        WHEN 'tour' THEN ARRAY(
            SELECT id
            FROM jsonb_array_elements_text(line.settings -> 'events') WITH ORDINALITY listed (id, place)
            JOIN events USING (id)
            WHERE tour_key = line.key AND hidden_since IS NULL AND cancelled_by IS NULL
            ORDER BY place) COLLATE "C"
        ELSE ARRAY(
            SELECT name
            FROM (SELECT name, first_rank FROM sections WHERE event_key = line.key
                  UNION ALL
                  SELECT section, rank FROM pools
                  WHERE event_key = line.key AND NOT is_slot AND capacity > 0) places
            GROUP BY name
            ORDER BY min(first_rank), name)
    END
$$;
