-- An entry's rank, and its request once it has one. No row until the entries are ranked.
CREATE OR REPLACE FUNCTION drawn_entry(entry ballot_entries)
RETURNS TABLE (rank integer, request_key bigint)
LANGUAGE sql STABLE AS $$
    SELECT first_rank + at - 1, requests[at]
    FROM (SELECT *, array_position(entries, entry.id) AS at
          FROM (SELECT * FROM draw_pages
                WHERE ballot_key = entry.ballot_key
                  AND last_lot >= (SELECT ballot_lot(value, entry) FROM ballots
                                   WHERE key = entry.ballot_key)
                ORDER BY last_lot
                LIMIT 1) page) found
    WHERE at IS NOT NULL
$$;
