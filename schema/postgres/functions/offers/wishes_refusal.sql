-- Why no offer could ever meet a request's wishes, or null. `slot` has null fields if none was found.
CREATE OR REPLACE FUNCTION wishes_refusal(event events, slot pools, p jsonb, OUT refusal text, OUT particulars json)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    cheapest bigint;
BEGIN
    IF p ? 'slot' THEN
        cheapest := (SELECT min(value::bigint) FROM jsonb_each(slot_prices(event.pricing, slot.prices)));
        refusal := CASE WHEN slot.key IS NULL THEN 'unknown_slot'
                        WHEN NOT pool_is_open(slot, clock_timestamp()) THEN 'slot_not_on_sale' END;
    ELSE
        SELECT public_price(event.pricing, min(price)) INTO cheapest
        FROM (SELECT name, min_price FROM sections WHERE event_key = event.key
              UNION ALL
              SELECT section, price FROM pools WHERE event_key = event.key AND NOT is_slot) parts (name, price)
        WHERE NOT p ? 'section' OR name = p ->> 'section';
        refusal := CASE WHEN cheapest IS NOT NULL THEN NULL
                        WHEN p ? 'section' THEN 'unknown_section'
                        WHEN EXISTS (SELECT FROM pools WHERE event_key = event.key) THEN 'needs_slot' END;
    END IF;
    IF refusal IS NULL AND (p -> 'maxPrice')::bigint < cheapest THEN
        SELECT 'price_too_low', to_json(cheapest) INTO refusal, particulars;
    END IF;
END
$$;
