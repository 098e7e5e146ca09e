-- What a line must know of the stock that it sells: an event's, or that of all a tour's nights that
-- are on sale. It counts free places only up to `p_enough`, by their indexes, so a million places cost
-- no more than a hall does. Those of lapsed holds are added, so that the line does not wait for the
-- sweeper, which all events share.
--
-- state: onSale (some are free, or held and may come back), soldOut (on every night) or noPlaces.
CREATE OR REPLACE FUNCTION line_stock(
    p_line_key integer, p_enough integer, OUT available integer, OUT state text)
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    nights constant integer[] := ARRAY(
        SELECT key FROM events_on_sale(p_line_key)
        WHERE hidden_since IS NULL AND NOT (has_list AND list_is_paused(key, 0)));
    paused_slots constant integer[] := ARRAY(
        SELECT pool_key FROM waiting_lists
        WHERE event_key = ANY (nights) AND offers_from > statement_timestamp());
    unmade_count constant integer := (
        SELECT least(coalesce(sum(unmade), 0), p_enough)
        FROM (SELECT unmade FROM pools
              WHERE event_key = ANY (nights) AND unmade > 0
                AND pool_is_open(pools, statement_timestamp())
              LIMIT p_enough) open);
BEGIN
    SELECT unmade_count + count(*) INTO available
    FROM ((SELECT FROM places
           WHERE event_key = ANY (nights) AND run IS NOT NULL AND order_id IS NULL AND NOT blocked)
          UNION ALL
          SELECT
          FROM pools,
               LATERAL (SELECT FROM places
                        WHERE pool_key = pools.key AND order_id IS NULL AND NOT blocked
                        ORDER BY rank LIMIT p_enough) free
          WHERE event_key = ANY (nights) AND pool_is_open(pools, statement_timestamp())
            AND unmade < capacity AND key <> ALL (paused_slots)
          UNION ALL
          SELECT
          FROM orders o
          JOIN order_lines l ON l.order_id = o.id
          JOIN places p ON p.key = l.place_key AND p.order_id = o.id AND NOT p.blocked
          -- The addition keeps the planner off the index of all the event's orders.
          WHERE o.status = 'PENDING' AND o.expires_at <= statement_timestamp()
            AND o.event_key + 0 = ANY (nights) AND NOT is_offer(o)
          LIMIT p_enough - unmade_count) counted;

    IF available > 0
            OR EXISTS (SELECT FROM orders -- nobody should wait days for an invoice or an offer to lapse
                       WHERE status = 'PENDING' AND event_key + 0 = ANY (nights)
                         AND office_payment IS NULL AND NOT is_offer(orders)) THEN
        state := 'onSale';
    ELSIF (SELECT bool_and(closes_at <= statement_timestamp()
                           OR EXISTS (SELECT FROM sections WHERE event_key = events.key OFFSET 0)
                           OR EXISTS (SELECT FROM pools WHERE event_key = events.key OFFSET 0))
           FROM (SELECT key, closes_at FROM events WHERE key = p_line_key
                 UNION ALL
                 SELECT key, closes_at FROM events
                 WHERE tour_key = p_line_key AND hidden_since IS NULL) events) THEN
        state := 'soldOut';
    ELSE
        state := 'noPlaces';
    END IF;

    -- While offers are being made, a fan who was called would spend their turn on refusals.
    -- serve_lists() has the line told of what is left.
    IF available > 0 AND EXISTS (SELECT FROM list_wakes
                                 WHERE line_key = ANY (p_line_key || nights) AND rewind_to IS NULL
                                   AND due_at < statement_timestamp() + interval '1 second')
            AND nights <@ ARRAY(SELECT event_key FROM waiting_lists
                                WHERE event_key = ANY (nights) AND pool_key = 0 AND NOT is_ending)
            AND EXISTS (SELECT FROM requests
                        WHERE line_key = ANY (p_line_key || nights) AND requests.state = 'waiting') THEN
        available := 0;
    END IF;
END
$$;
