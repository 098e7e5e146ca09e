-- The lowest top price, with the fee, at which a party would get places in a section or a slot. Null
-- if it would get none. The seats are those that best available would accept: side by side, and with
-- a wheelchair place among them only if the party asks for one. `p_lent` count as free.
CREATE OR REPLACE FUNCTION lowest_fit(
    event events, p_section text, slot pools, p_quantity integer, p_accessible boolean, p_lent places[])
RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tier constant tier := (event.pricing).tiers[1];
    in_pool record;
    in_seats bigint;
BEGIN
    IF slot.key IS NULL THEN
        p_accessible := p_accessible OR tier.accessible IS TRUE;
        IF NOT may_have(tier, p_section, p_accessible) THEN
            RETURN NULL;
        END IF;
    END IF;

    SELECT min(price) AS price, count(*) > 0 AS fits INTO in_pool
    FROM (SELECT * FROM pools WHERE key = slot.key
          UNION ALL
          SELECT * FROM pools
          WHERE event_key = event.key AND NOT is_slot AND section = p_section AND accessible = p_accessible
         ) pool
    WHERE NOT closed AND p_quantity <= unmade
          + (SELECT count(*) FROM unnest(p_lent) WHERE pool_key = pool.key)
          + (SELECT count(*) FROM (SELECT FROM places
                                   WHERE pool_key = pool.key AND order_id IS NULL AND NOT blocked
                                   LIMIT p_quantity) free);
    IF slot.key IS NOT NULL THEN
        RETURN CASE WHEN in_pool.fits THEN (offered_tier(event.pricing, slot)).price END;
    END IF;

    SELECT min(dearest) INTO in_seats
    FROM (SELECT max(price) OVER party AS dearest, count(*) OVER party AS size,
                 bool_or(accessible) OVER party AS is_accessible
          FROM (SELECT spot, price, accessible
                FROM sections s
                JOIN places p ON p.event_key = s.event_key AND rank BETWEEN first_rank AND last_rank
                WHERE s.event_key = event.key AND s.name = p_section AND section = p_section
                  AND run IS NOT NULL AND order_id IS NULL AND NOT blocked
                UNION ALL
                SELECT spot, price, accessible FROM unnest(p_lent) WHERE section = p_section) seat
          WINDOW party AS (ORDER BY spot RANGE BETWEEN CURRENT ROW AND p_quantity - 1 FOLLOWING)) groups
    WHERE size = p_quantity AND is_accessible = p_accessible;
    RETURN public_price(event.pricing, least(in_pool.price, in_seats));
END
$$;
