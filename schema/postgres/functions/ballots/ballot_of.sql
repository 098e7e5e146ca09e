-- The ballot of an event or a tour, or no row. A night has none of its own.
CREATE OR REPLACE FUNCTION ballot_of(p_kind text, p_line_id text)
RETURNS SETOF ballots
LANGUAGE sql STABLE AS $$
    SELECT b.* FROM lines l JOIN ballots b ON b.line_key = l.key WHERE l.id = p_line_id AND l.kind = p_kind
$$;
