-- Takes any rise in price out of an offer's returned places, so that each costs no more than the face
-- value for which it was sold, and the usual fee. If the seller had another tier, such as a child's,
-- the buyer pays their own tier's price. Old prices are not kept, so if the place has been repriced,
-- the rise is worked out from the seller's. One that was free tells nothing, and neither does a slot's
-- own price for that tier.
CREATE OR REPLACE FUNCTION cap_prices(event events, p_offer_id uuid)
RETURNS void
LANGUAGE sql AS $$
    UPDATE order_lines
    SET (price, face_value, discount, fee, tax, fee_tax) =
        (SELECT * FROM price_parts(event.pricing, capped.face_value))
    FROM (SELECT new.line,
                 CASE WHEN old.tier IS NULL OR old.tier = new.tier THEN old.face_value
                      WHEN old.price_version = new.price_version OR old.face_value = 0
                           OR pool.prices ? old.tier THEN NULL
                      WHEN rule."amountOff" > 0 THEN old.face_value + rule."amountOff"
                      ELSE share(new.face_value::numeric * old.face_value,
                                 nullif(face_value(event.pricing, rule, coalesce(place.price, pool.price),
                                                   pool.prices), 0),
                                 (event.pricing).step)
                 END AS face_value
          FROM returns r
          JOIN order_lines old ON old.order_id = r.order_id AND old.line = r.line
          JOIN order_lines new ON new.order_id = r.offer_id AND new.place_key = r.place_key
          JOIN places place ON place.key = r.place_key
          LEFT JOIN pools pool ON pool.key = place.pool_key
          LEFT JOIN unnest((event.pricing).tiers) rule ON rule.id = old.tier
          WHERE r.offer_id = p_offer_id) capped
    WHERE order_id = p_offer_id AND order_lines.line = capped.line
      AND capped.face_value < order_lines.face_value
$$;
