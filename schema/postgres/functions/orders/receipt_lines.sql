-- An order's lines for a receipt or a payment page, with those that are alike counted as one.
-- The amounts are of each ticket.
CREATE OR REPLACE FUNCTION receipt_lines(the_order orders, pricing pricing)
RETURNS json
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
BEGIN
    RETURN to_json(ARRAY(
        SELECT json_build_object(
            'section', section, 'slot', slot, 'tier', tier,
            'tierName', tier_name(pricing, tier, the_order.language), 'quantity', count(*),
            'price', price, 'faceValue', face_value, 'discount', discount, 'fee', fee, 'tax', tax)
        FROM paid_lines(the_order)
        GROUP BY section, slot, tier, price, face_value, discount, fee, tax
        ORDER BY min(line)));
END
$$;
