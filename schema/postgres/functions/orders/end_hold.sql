-- Ends a PENDING order as CANCELLED, or as EXPIRED if its time is up, and frees the places and the
-- use of a code that still name it. The caller has locked the customer and the order. Returns the
-- seats freed.
CREATE OR REPLACE FUNCTION end_hold(the_order orders, OUT status text, OUT freed_seats json)
LANGUAGE plpgsql AS $$
DECLARE
    still_ours bigint[];
    at timestamptz;
BEGIN
    PERFORM wake_list(the_order.event_key, the_order.pool_key);
    still_ours := ARRAY(
        SELECT key
        FROM places
        WHERE key = ANY (ARRAY(SELECT place_key FROM order_lines WHERE order_id = the_order.id))
          AND order_id = the_order.id
        ORDER BY key
        FOR NO KEY UPDATE);
    at := clock_timestamp();
    status := CASE WHEN the_order.expires_at <= at THEN 'EXPIRED' ELSE 'CANCELLED' END;

    WITH freed AS (
        UPDATE places
        SET order_id = NULL, held_until = NULL
        WHERE key = ANY (still_ours)
        RETURNING seat
    )
    SELECT to_json(ARRAY(SELECT seat FROM freed WHERE seat IS NOT NULL)) INTO freed_seats;

    IF the_order.promo_code IS NOT NULL THEN
        UPDATE code_uses SET held_until = '-infinity' WHERE order_id = the_order.id;
    END IF;

    UPDATE orders
    SET status = end_hold.status, changed_at = at
    WHERE id = the_order.id;

    IF is_offer(the_order) THEN
        PERFORM end_offer(the_order, status);
    END IF;

    -- An invoice may have kept a line sold out for weeks. An idle line is reported again only when
    -- its version changes, and would otherwise turn the next fan away.
    IF the_order.office_payment = 'invoice' THEN
        UPDATE events SET stock_version = stock_version + 1 WHERE key = the_order.event_key;
        PERFORM follow_nights(tour_key) FROM events WHERE key = the_order.event_key;
    END IF;
END
$$;
