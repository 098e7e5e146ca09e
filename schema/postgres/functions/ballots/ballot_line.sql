-- An entry as the published list has it, without the line break. This is a stored format.
CREATE OR REPLACE FUNCTION ballot_line(entry ballot_entries)
RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT concat_ws(E'\t', entry.id, entry.quantity, nullif(array_to_string(entry.choices, E'\t'), ''))
$$;
