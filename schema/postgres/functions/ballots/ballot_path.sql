-- The page of a ballot's event or tour, after ONSALE_PUBLIC_URL.
CREATE OR REPLACE FUNCTION ballot_path(ballot ballots)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT format('/?%s=%s', kind, id) FROM lines WHERE key = ballot.line_key
$$;
