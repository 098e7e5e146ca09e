-- The tickets that an order would keep against their tier's rule if `p_going` went, such as a child's
-- by itself; or null. Only a rule that their going would break counts, since staff may have sold such
-- a ticket alone.
CREATE OR REPLACE FUNCTION left_alone(p_order_id uuid, pricing pricing, p_going uuid[])
RETURNS json
LANGUAGE sql STABLE AS $$
    WITH party AS (
        SELECT id, tier, id = ANY (p_going) AS goes
        FROM tickets
        JOIN order_lines USING (order_id, line)
        WHERE order_id = p_order_id AND status = 'valid'
    )
    SELECT json_agg(kept.id)
    FROM party kept
    JOIN unnest(pricing.tiers) rule ON rule.id = kept.tier,
    LATERAL (SELECT count(*) FILTER (WHERE tier = rule.needs AND goes) AS lost,
                    count(*) FILTER (WHERE tier = rule.needs AND NOT goes) AS companions,
                    count(*) FILTER (WHERE tier = rule.id AND NOT goes) AS dependents
             FROM party) counted
    WHERE NOT kept.goes AND lost > 0
      AND (companions = 0 OR dependents > companions * rule."maxEach")
$$;
