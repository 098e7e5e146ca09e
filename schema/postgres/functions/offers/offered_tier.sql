-- The tier in which a slot is offered, and its price with the fee: the event's default tier if the
-- slot sells it, or else the slot's dearest, which is the one that asks for no proof of age.
-- In PL/pgSQL, which keeps its plan: a draw calls it for every offer.
CREATE OR REPLACE FUNCTION offered_tier(pricing pricing, slot pools, OUT id text, OUT price bigint)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF slot.key IS NULL THEN
        RETURN;
    END IF;
    SELECT key, value::bigint INTO id, price
    FROM jsonb_each(slot_prices(pricing, slot.prices))
    ORDER BY key IS DISTINCT FROM (pricing.tiers[1]).id, 2 DESC, 1
    LIMIT 1;
END
$$;
