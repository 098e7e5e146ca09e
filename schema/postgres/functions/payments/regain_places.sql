-- A payment has come after its hold lapsed, so the order must win its places again as a new one
-- would. secure_places() has locked `wanted`: all seats, but of a pool's places only those that name the
-- order. Leaves the order's lines naming places that are all locked, or says why the payment must be
-- refunded.
CREATE OR REPLACE FUNCTION regain_places(
    the_order orders,
    wanted bigint[],
    at timestamptz,
    OUT refusal text,
    OUT limit_applied integer)
LANGUAGE plpgsql AS $$
DECLARE
    late_allowance constant interval := '2 minutes';
    locked constant places[] := ARRAY(
        SELECT p FROM places p
        WHERE key = ANY (wanted) AND (pool_key IS NULL OR order_id = the_order.id)
        ORDER BY array_position(wanted, key));
    place_keys bigint[];
    closes timestamptz;
    on_sale boolean;
    missing integer;
BEGIN
    SELECT coalesce(tour.max_per_customer, event.max_per_customer),
           least(tour.closes_at, event.closes_at)
    INTO STRICT limit_applied, closes
    FROM events event
    LEFT JOIN tours tour ON tour.key = event.tour_key
    WHERE event.key = the_order.event_key;
    on_sale := CASE
        WHEN the_order.pool_key IS NULL
        THEN cardinality(locked) = cardinality(wanted)
             AND NOT EXISTS (SELECT FROM unnest(locked) p WHERE p.blocked)
        ELSE EXISTS (SELECT FROM pools WHERE key = the_order.pool_key AND pool_is_open(pools, at))
    END;

    refusal := CASE
        -- An invoice's places stay marked as sold until it is swept, so it would take a second set.
        WHEN the_order.office_payment IS NOT NULL THEN 'too_late'
        WHEN at > the_order.expires_at + late_allowance THEN 'too_late'
        WHEN at >= closes OR NOT on_sale THEN 'not_on_sale'
    END;
    IF refusal IS NOT NULL THEN
        RETURN;
    END IF;

    place_keys := ARRAY(SELECT key FROM unnest(locked) p
                        WHERE place_status(p.blocked, p.held_until, at) = 'AVAILABLE');
    missing := cardinality(wanted) - cardinality(place_keys);

    -- Waiting for a place is in the lock order only while we have none.
    IF the_order.pool_key IS NOT NULL AND cardinality(locked) = 0 THEN
        place_keys := ARRAY(
            SELECT key FROM places
            WHERE pool_key = the_order.pool_key
              AND place_status(blocked, held_until, at) = 'AVAILABLE'
            ORDER BY rank LIMIT missing
            FOR NO KEY UPDATE);
    ELSIF the_order.pool_key IS NOT NULL THEN
        place_keys := place_keys || ARRAY(
            SELECT key FROM places
            WHERE pool_key = the_order.pool_key
              AND place_status(blocked, held_until, at) = 'AVAILABLE' AND key <> ALL (place_keys)
            ORDER BY rank LIMIT missing
            FOR NO KEY UPDATE SKIP LOCKED);
    END IF;

    IF cardinality(place_keys) < cardinality(wanted)
            OR list_wants(the_order.event_key, the_order.pool_key, place_keys) THEN
        refusal := 'places_taken';
    ELSIF the_order.exchange_of IS NULL AND
          (SELECT places FROM customer_places(the_order.customer_key, at)) + the_order.quantity
            > limit_applied THEN
        refusal := 'limit_exceeded';
    ELSIF the_order.pool_key IS NOT NULL THEN
        UPDATE order_lines l -- whose numbers may have gaps, in an order for a difference
        SET place_key = place_keys[(SELECT count(*) FROM order_lines
                                    WHERE order_id = l.order_id AND line <= l.line)]
        WHERE order_id = the_order.id;
    END IF;
END
$$;
