-- Whether the waiting list has a better claim to these places, which the caller has locked and not yet
-- taken. It has during its pause, and whenever a waiting party would fit in their section or slot. An
-- offer gives its own place as `p_before`.
--
-- It asks the rows as they are now. So it holds however a place came back, and however late the server
-- of offers is.
CREATE OR REPLACE FUNCTION list_wants(
    p_event_key integer, p_pool_key integer, p_place_keys bigint[],
    p_before bigint DEFAULT NULL, p_passed bigint[] DEFAULT NULL)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    at constant timestamptz := clock_timestamp();
    list waiting_lists;
    event events;
    pool pools;
    lent places[];
    section_name text;
BEGIN
    SELECT * INTO list
    FROM waiting_lists
    WHERE event_key = p_event_key AND NOT is_ending
      AND pool_key = coalesce((SELECT key FROM pools WHERE key = p_pool_key AND is_slot), 0);
    IF NOT FOUND THEN
        RETURN false;
    ELSIF at < list.offers_from THEN
        RETURN p_before IS NULL;
    END IF;

    SELECT * INTO event FROM events WHERE key = p_event_key;
    SELECT * INTO pool FROM pools WHERE key = p_pool_key;
    -- Who would fit is known only once lapsed holds have been swept.
    IF p_before IS NULL AND next_lapse(p_event_key, at) <= at
            AND EXISTS (SELECT FROM requests WHERE line_key IN (event.key, event.tour_key) AND state = 'waiting') THEN
        RETURN true;
    END IF;

    -- A party may need these places together with returned ones. Those of a fan who is waiting too are
    -- left out: they would seem to fit that fan for ever, who is never offered them.
    lent := ARRAY(
        SELECT place
        FROM lendable_places(p_event_key) place
        JOIN orders o ON o.id = place.order_id
        JOIN customers seller ON seller.key = o.customer_key
        WHERE p_before IS NULL
          AND NOT EXISTS (SELECT FROM requests
                          WHERE line_key IN (event.key, event.tour_key) AND state = 'waiting'
                            AND (customer_id, is_guest) = (seller.id, seller.is_guest))
          AND NOT EXISTS (SELECT FROM requests
                          WHERE mailbox = mailbox_of(o.email) AND state || '' = 'waiting'
                            AND line_key + 0 IN (event.key, event.tour_key)));

    FOR section_name IN SELECT DISTINCT coalesce(pool.section, section) FROM places WHERE key = ANY (p_place_keys) LOOP
        IF (first_fit_in(event, section_name, CASE WHEN pool.is_slot THEN pool END, lent,
                         coalesce(p_before, 1::bigint << 62), coalesce(p_passed, '{}'), false)).key IS NOT NULL THEN
            -- A party may have come to fit with no place coming back, as when its bar is lifted.
            INSERT INTO list_wakes (line_key)
            SELECT p_event_key
            WHERE NOT EXISTS (SELECT FROM list_wakes WHERE line_key = p_event_key AND due_at <= at);
            RETURN true;
        END IF;
    END LOOP;
    RETURN false;
END
$$;
