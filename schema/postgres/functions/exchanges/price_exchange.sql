-- Prices the lines that move, for the places that were chosen, as a hold of the same party would be
-- priced today. The order keeps its rate of tax, and the code whose use it has paid for, even if
-- that has ended since. Staff move an order at the prices that it has.
--
-- refusal: one of check_tiers().
CREATE OR REPLACE FUNCTION price_exchange(
    the_order orders, pricing pricing, moving order_lines[], choice choice, p_by_staff boolean,
    OUT refusal text, OUT particulars text, OUT lines order_lines[])
LANGUAGE plpgsql AS $$
DECLARE
    code constant codes := (
        SELECT c FROM codes c WHERE line_key = the_order.event_key AND c.code = the_order.promo_code);
    ask hold_request;
    party record;
    unplaced order_lines[] := moving;
    nth integer;
    line order_lines;
BEGIN
    IF NOT p_by_staff THEN
        SELECT the_order.id, (choice.pool).name, the_order.language, cardinality(moving),
               jsonb_object_agg(tier, count)
        INTO ask."orderId", ask.slot, ask.language, ask.quantity, ask.tiers
        FROM (SELECT tier, count(*) FROM unnest(moving) GROUP BY tier) counted;
        pricing.tax := the_order.tax;

        party := check_tiers(pricing, (choice.pool).prices, ask, code);
        refusal := party.refusal;
        particulars := party.particulars;
        IF refusal IS NOT NULL THEN
            RETURN;
        END IF;
        unplaced := (price_lines(ask, choice, pricing, party.tiers, code)).lines;
    END IF;

    -- A line keeps its number, and so its ticket's reference and its name. Those of a tier are alike.
    FOR i IN 1 .. cardinality(moving) LOOP
        nth := CASE WHEN p_by_staff THEN i
                    ELSE array_position(ARRAY(SELECT tier FROM unnest(unplaced)), (moving[i]).tier) END;
        line := unplaced[nth];
        line.line := (moving[i]).line;
        line.place_key := choice.place_keys[i];
        line.slot := (choice.pool).name;
        lines := lines || line;
    END LOOP;
END
$$;
