-- outcome: found (body: the applicant's entry), no_ballot or no_entry.
CREATE OR REPLACE FUNCTION show_entry(p_kind text, p_line_id text, p jsonb, OUT outcome text, OUT body jsonb)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    ballot_key constant integer := (SELECT key FROM ballot_of(p_kind, p_line_id));
    entry constant ballot_entries := find_entry(ballot_key, p);
BEGIN
    outcome := CASE WHEN ballot_key IS NULL THEN 'no_ballot' WHEN entry.id IS NULL THEN 'no_entry'
                    ELSE 'found' END;
    body := entry_json(entry);
END
$$;
