-- Puts a ballot's entries in the order that the beacon's value gives them, as rows of `draw_pages`.
--
-- It is one sort, which goes to disk past `work_mem`, and writes 16 bytes for an entry. The order
-- depends on nothing but the list and the value, so it comes out the same however often it is begun.
CREATE OR REPLACE FUNCTION rank_entries(ballot ballots)
RETURNS void
LANGUAGE plpgsql
SET work_mem = '32MB'
SET random_page_cost = 8 -- the entries are read as they lie, and not in an index's order
AS $$
DECLARE
    page_size constant integer := 1000;
    next_rank integer := 1;
    page uuid[] := '{}';
    lot_so_far bytea;
    entry record;
BEGIN
    FOR entry IN
        SELECT id, ballot_lot(ballot.value, e) AS lot
        FROM ballot_entries e
        WHERE ballot_key = ballot.key AND is_confirmed
        ORDER BY lot
    LOOP
        IF cardinality(page) = page_size THEN
            INSERT INTO draw_pages VALUES (ballot.key, next_rank, lot_so_far, page);
            next_rank := next_rank + page_size;
            page := '{}';
        END IF;
        page := page || entry.id;
        lot_so_far := entry.lot;
    END LOOP;
    INSERT INTO draw_pages SELECT ballot.key, next_rank, lot_so_far, page WHERE page <> '{}';
END
$$;
