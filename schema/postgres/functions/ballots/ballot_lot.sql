-- What the draw sorts by, lowest first: the SHA-256 of the beacon's 32 bytes and then the entry's
-- line. Anyone may check a past draw by this rule, so it can never change.
CREATE OR REPLACE FUNCTION ballot_lot(p_value bytea, entry ballot_entries)
RETURNS bytea
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT sha256(p_value || convert_to(ballot_line(entry), 'UTF8'))
$$;
