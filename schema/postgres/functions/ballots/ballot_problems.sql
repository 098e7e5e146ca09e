-- For the audit: a refused ballot of the event or its tour, and one whose entries are no longer
-- those of its list while that still matters.
CREATE OR REPLACE FUNCTION ballot_problems(event events)
RETURNS TABLE (code text, detail text)
LANGUAGE sql STABLE AS $$
    SELECT 'ballot_refused',
           format('The ballot''s list was not fixed before round %s, so there is no draw. Give the '
                  'ballot a new close.', round)
    FROM ballots
    WHERE line_key IN (event.key, event.tour_key) AND state = 'refused'

    UNION ALL
    SELECT 'ballot_list_wrong',
           format('The ballot has %s confirmed entries, but its list has %s.', count, entries)
    FROM ballots,
         LATERAL (SELECT count(*) FROM ballot_entries WHERE ballot_key = ballots.key AND is_confirmed) now
    WHERE line_key IN (event.key, event.tour_key) AND state IN ('fixed', 'drawing') AND count <> entries
$$;
