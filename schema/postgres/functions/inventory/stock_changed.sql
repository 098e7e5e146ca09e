-- Ends every change by the operator to an event's places or prices.
CREATE OR REPLACE FUNCTION stock_changed(p_event_key integer)
RETURNS void
LANGUAGE sql
SET enable_seqscan = off -- other events' places are not to be read
AS $$
    UPDATE events
    SET stock_version = stock_version + 1,
        -- Unmade places count, since buyers give them rows and do not come here.
        is_large = (SELECT count(*) FROM places WHERE event_key = p_event_key AND pool_key IS NULL)
                   + (SELECT coalesce(sum(capacity), 0) FROM pools WHERE event_key = p_event_key)
                   > 100000,
        (min_price, max_price) = (SELECT * FROM price_range(p_event_key, clock_timestamp()))
    WHERE key = p_event_key;

    SELECT move_closing(key, event_end(events))
    FROM events
    WHERE key = p_event_key AND settings ->> 'saleClosesAt' IS NULL;

    SELECT follow_nights(tour_key) FROM events WHERE key = p_event_key;
    SELECT wake_list(p_event_key);
$$;
