-- Has an event's lists looked at soon, because places come back. Call it before freeing them, so that
-- a sell-out that nobody has noticed yet still counts. `p_pool_key` is their area or slot, if any.
CREATE OR REPLACE FUNCTION wake_list(p_event_key integer, p_pool_key integer DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT has_list FROM events WHERE key = p_event_key) THEN
        PERFORM take_over(p_event_key, coalesce((SELECT key FROM pools WHERE key = p_pool_key AND is_slot), 0));
        -- The operator may have turned the list on, or cut a slot down to what is sold.
        PERFORM take_over(p_event_key, key)
        FROM pools
        WHERE p_pool_key IS NULL AND event_key = p_event_key AND is_slot AND unmade = 0
          AND sales_end_at > statement_timestamp();
        INSERT INTO list_wakes (line_key)
        SELECT p_event_key WHERE EXISTS (SELECT FROM waiting_lists WHERE event_key = p_event_key);
    END IF;
END
$$;
