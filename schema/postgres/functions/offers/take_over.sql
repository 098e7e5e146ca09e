-- Returns the list of an event or of a slot, and opens it first if it is enabled and this is the first
-- sell-out. All its fields are null if there is no list.
--
-- Sold out means that no place is free. Wheelchair places do not count, since most fans cannot have
-- them. Where there is a line, it also means that no hold is unpaid, because the line is still calling
-- fans for those that lapse. Its fans then get a quarter of an hour to join in their old order.
CREATE OR REPLACE FUNCTION take_over(p_event_key integer, p_pool_key integer DEFAULT 0)
RETURNS waiting_lists
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    pause constant interval := '15 minutes';
    at constant timestamptz := clock_timestamp();
    list waiting_lists;
    has_line boolean;
    pool_keys integer[];
BEGIN
    SELECT * INTO list FROM waiting_lists WHERE event_key = p_event_key AND pool_key = p_pool_key;
    IF FOUND THEN
        RETURN list;
    END IF;

    SELECT coalesce(tour.has_queue, e.has_queue) INTO has_line
    FROM events e
    LEFT JOIN tours tour ON tour.key = e.tour_key
    WHERE e.key = p_event_key AND e.settings @> '{"waitlist": {"enabled": true}}'
      AND e.hidden_since IS NULL AND NOT e.awaits_ballot AND at >= coalesce(tour.opens_at, e.opens_at)
      AND list_is_live((p_event_key, p_pool_key, at, at, false)::waiting_lists, at);
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    pool_keys := CASE WHEN p_pool_key <> 0 THEN ARRAY[p_pool_key]
                      ELSE ARRAY(SELECT key FROM pools
                                 WHERE event_key = p_event_key AND NOT is_slot AND NOT closed
                                   AND NOT accessible) END;
    IF EXISTS (SELECT FROM places
               WHERE p_pool_key = 0 AND event_key = p_event_key AND run IS NOT NULL
                 AND order_id IS NULL AND NOT blocked AND NOT accessible)
        OR EXISTS (SELECT FROM pools WHERE key = ANY (pool_keys) AND unmade > 0)
        OR EXISTS (SELECT FROM places WHERE pool_key = ANY (pool_keys) AND order_id IS NULL AND NOT blocked)
        OR (has_line AND EXISTS (
                SELECT FROM orders o
                WHERE status = 'PENDING' AND event_key + 0 = p_event_key AND office_payment IS NULL
                  AND NOT is_offer(o) AND p_pool_key IN (0, pool_key)))
        -- What has never had a buyer is not sold out, but has yet to be put on sale.
        OR NOT (CASE WHEN p_pool_key = 0
                     THEN NOT is_timed_entry(p_event_key)
                          AND EXISTS (SELECT FROM orders WHERE event_key = p_event_key)
                     ELSE EXISTS (SELECT FROM places WHERE pool_key = p_pool_key AND order_id IS NOT NULL)
                END) THEN
        RETURN NULL;
    END IF;

    INSERT INTO waiting_lists (event_key, pool_key, opened_at, offers_from)
    VALUES (p_event_key, p_pool_key, at, CASE WHEN has_line THEN at + pause ELSE at END)
    ON CONFLICT DO NOTHING;
    SELECT * INTO list FROM waiting_lists WHERE event_key = p_event_key AND pool_key = p_pool_key;
    RETURN list;
END
$$;
