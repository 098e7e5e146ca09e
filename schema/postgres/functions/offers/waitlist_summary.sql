-- The figures of an event's waiting list, or of the requests that a tour's ballot has made.
--
-- A ballot can leave a million requests. So they are counted in indexes alone, and only the front
-- of the list is read for what it wants, since that is where returned places will go.
CREATE OR REPLACE FUNCTION waitlist_summary(p_kind text, p_line_id text)
RETURNS jsonb
LANGUAGE sql STABLE
SET max_parallel_workers_per_gather = 0
SET jit = off
AS $$
    SELECT jsonb_build_object(
        'state', CASE WHEN now() >= (SELECT min(closes_at) FROM lines WHERE key IN (l.key, l.tour_key))
                      THEN 'closed'
                      WHEN l.awaits_ballot OR lists.offers_from = 'infinity' THEN 'ballot'
                      WHEN lists.opened_at IS NULL
                      THEN CASE WHEN l.settings #> '{waitlist,enabled}' = 'true' THEN 'ready' ELSE 'off' END
                      WHEN lists.offers_from > now() THEN 'paused'
                      ELSE 'open' END,
        'openedAt', rfc3339(lists.opened_at),
        'offersFrom', rfc3339(nullif(lists.offers_from, 'infinity')),
        'openSlots', lists.slots,
        'requests', (
            SELECT jsonb_object_agg(name, (SELECT count(*) FROM requests WHERE line_key = l.key AND state = name))
            FROM unnest('{unconfirmed,waiting,offered,bought,lapsed,declined,left,closed}'::text[]) name),
        'ticketsWanted', (SELECT coalesce(sum(quantity), 0) FROM requests
                          WHERE line_key = l.key AND state = 'waiting'),
        'ticketsOffered', (SELECT coalesce(sum(quantity), 0) FROM requests
                           WHERE line_key = l.key AND state = 'offered'),
        'tourParties', (SELECT count(*) FROM requests WHERE line_key = l.tour_key AND state = 'waiting'),
        'returns', (SELECT jsonb_build_object('open', count(*) FILTER (WHERE state = 'open'),
                                              'sold', count(*) FILTER (WHERE state = 'sold'))
                    FROM returns WHERE event_key = ANY (shows.keys)),
        'demand', ARRAY(
            SELECT choice_json(choice) || jsonb_build_object('parties', count(*), 'tickets', sum(quantity))
            FROM (SELECT choices[1] AS choice, quantity FROM requests
                  WHERE line_key = l.key AND state = 'waiting'
                  ORDER BY place LIMIT 10000) front
            GROUP BY choice
            ORDER BY sum(quantity) DESC, choice LIMIT 100))
    FROM lines l,
         LATERAL (SELECT ARRAY(SELECT key FROM lines WHERE l.key IN (key, tour_key)) AS keys) shows,
         LATERAL (SELECT min(opened_at) AS opened_at, min(offers_from) AS offers_from,
                         count(*) FILTER (WHERE pool_key <> 0) AS slots
                  FROM waiting_lists WHERE event_key = ANY (shows.keys) AND NOT is_ending) lists
    WHERE l.id = p_line_id AND l.kind = p_kind
$$;
