-- What the waiting room must be told of each line: `report` is the argument of publish.lua.
-- It covers one line, with its tour or its nights; or else all; or else those that are busy, about
-- to open, or not as Redis lists them. `p_listed` is from directory_read.lua.
--
-- A hidden line is reported as closed and with no settings, so that Redis keeps nothing of it.
CREATE OR REPLACE FUNCTION line_reports(p_only text, p_all boolean, p_listed jsonb)
RETURNS TABLE (id text, kind text, version text, closed boolean, opens_soon boolean,
               reported boolean, joined boolean, longest_poll integer, epoch bigint, is_large boolean,
               settings jsonb, codes jsonb, report json)
LANGUAGE sql AS $$
    SELECT e.id, e.kind, state.version, closed, opens_soon, e.line_reported OR hidden, e.joined,
           e.longest_poll, e.epoch, e.is_large,
           CASE WHEN NOT hidden THEN e.line_settings END - 'codes' || jsonb_build_object(
               'seed', encode(e.draw_seed, 'hex'),
               'hasPersonalCodes', e.has_personal_codes,
               'closesAt', round(1000 * extract(
                   epoch FROM least(e.closes_at, '9999-12-31T23:59:59.999Z'))))
               -- A night's own line takes nobody, and says where to go instead.
               || CASE WHEN tour.key IS NULL THEN '{}'
                       ELSE jsonb_build_object('enabled', false, 'otherLine', '/tours/' || tour.id)
                  END
               || CASE WHEN e.awaits_ballot THEN jsonb '{"enabled": false, "awaitsBallot": true}' ELSE '{}' END
               -- A closed line's settings are all that Redis keeps of it.
               || CASE WHEN closed THEN jsonb_build_object('epoch', e.epoch) ELSE '{}' END,
           e.line_settings -> 'codes',
           json_build_object(
               'readAt', floor(extract(epoch FROM statement_timestamp()) * 1000000),
               'createdAt', floor(extract(epoch FROM e.created_at) * 1000000),
               'version', e.version,
               'stockVersion', e.stock_version,
               'wasReported', e.line_reported,
               'deadUpTo', e.dead_up_to,
               'longestPoll', e.longest_poll,
               'epoch', e.epoch,
               'limit', e.max_per_customer,
               'available', coalesce(s.available, 0),
               'stock', s.state,
               'takesPayments', coalesce(e.max_price, 0) > 0
                   AND NOT EXISTS (SELECT FROM events WHERE key = e.key AND NOT is_real(events)),
               'checkoutIsBehind',
               (SELECT next_at > statement_timestamp() + interval '1 second'
                FROM stripe_pace WHERE lane = 'first'))
    FROM lines e
    LEFT JOIN tours tour ON tour.key = e.tour_key
    CROSS JOIN LATERAL (
        SELECT (e.version + e.stock_version)::text AS version, -- both only grow
               e.hidden_since IS NOT NULL AS hidden,
               e.closes_at <= statement_timestamp() OR e.hidden_since IS NOT NULL AS closed,
               e.closes_at > statement_timestamp() AND e.hidden_since IS NULL AND EXISTS (
                   SELECT FROM (VALUES (coalesce(tour.opens_at, e.opens_at)),
                                       (to_timestamp((coalesce(tour.line_settings, e.line_settings)
                                                      -> 'opensAt')::float8 / 1000))
                               ) opening (at)
                   WHERE at - statement_timestamp() BETWEEN '0' AND '1 minute') AS opens_soon
    ) state
    LEFT JOIN LATERAL (
        -- Free places are counted only up to what the fans called before the next report could buy.
        -- A line that may be about to start could call all its turns at once. For an idle line, it
        -- is enough to know whether there is one free place.
        SELECT line_stock.*
        FROM (SELECT CASE WHEN p_only IS NOT NULL OR opens_soon THEN e.line_settings -> 'maxActive'
                          WHEN jsonb_typeof(p_listed -> e.id) = 'number' THEN p_listed -> e.id
                     END::numeric AS turns) demand,
             line_stock(e.key, least(coalesce(e.max_per_customer * (turns + 250), 1), 100000)::integer)
        WHERE e.has_queue AND NOT closed AND e.tour_key IS NULL
          AND NOT e.line_settings ? 'unlimited'
        UNION ALL
        SELECT 1000000000, 'unlimited' WHERE e.line_settings ? 'unlimited'
        OFFSET 0
    ) s ON true
    WHERE CASE WHEN p_only IS NOT NULL THEN p_only IN (e.id, tour.id)
                   OR e.key = (SELECT tour_key FROM events WHERE events.id = p_only)
               -- For a moment, a report from before it was hidden may still reach Redis.
               WHEN hidden THEN p_listed ? e.id
                                OR e.hidden_since > statement_timestamp() - interval '5 seconds'
               WHEN p_all OR NOT e.line_reported THEN true
               WHEN closed THEN p_listed ? e.id
               ELSE opens_soon OR p_listed -> e.id IS DISTINCT FROM to_jsonb(state.version)
          END
$$;
