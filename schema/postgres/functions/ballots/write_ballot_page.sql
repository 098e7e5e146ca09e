-- Adds the next page to a closed ballot's list or, if there is no more, notes how long the list is.
-- The heading names the round, so that the list's digest binds it too. This is a stored format.
CREATE OR REPLACE FUNCTION write_ballot_page(ballot ballots)
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_bitmapscan = off
AS $$
DECLARE
    page_size constant integer := 2000;
    last ballot_pages;
BEGIN
    SELECT * INTO last FROM ballot_pages WHERE ballot_key = ballot.key ORDER BY number DESC LIMIT 1;
    IF NOT FOUND THEN
        INSERT INTO ballot_pages
        SELECT ballot.key, 0, 0, '00000000-0000-0000-0000-000000000000',
               format(E'onsale-ballot-1\t%s\t%s\t%s\n', id, beacon_chain(), ballot.round)
        FROM lines
        WHERE key = ballot.line_key;
        RETURN;
    END IF;

    INSERT INTO ballot_pages
    SELECT ballot.key, last.number + 1, last.entries + count(*), (array_agg(id ORDER BY id DESC))[1],
           string_agg(line || E'\n', '' ORDER BY id)
    FROM (SELECT id, ballot_line(entry) AS line
          FROM ballot_entries entry
          WHERE (ballot_key, id) > (ballot.key, last.last_entry) AND ballot_key = ballot.key
            AND is_confirmed
          ORDER BY ballot_key, id
          LIMIT page_size) page
    HAVING count(*) > 0;
    IF NOT FOUND THEN
        UPDATE ballots SET entries = last.entries WHERE key = ballot.key;
    END IF;
END
$$;
