-- What a move to a cheaper slot took off each tier, in the parts of a price, for the books.
--
-- No figure there may be below 0. So if one tier rose while the whole fell, it all goes under the
-- tier that fell most, and a part that rose is left out.
CREATE OR REPLACE FUNCTION exchange_credits(change exchanges)
RETURNS TABLE (tier text, price bigint, face_value bigint, discount bigint, fee bigint, tax bigint)
LANGUAGE sql STABLE AS $$
    WITH fallen AS (
        SELECT was.tier, was.price - now.price AS price, was.discount - now.discount AS discount,
               was.fee - now.fee AS fee, was.tax - now.tax AS tax,
               was.price > was.face_value - was.discount + was.fee AS is_tax_added
        FROM jsonb_populate_recordset(NULL::order_lines, change.lines_before) was
        JOIN jsonb_populate_recordset(NULL::order_lines, change.lines_after) now USING (line)
    )
    SELECT tier, price, price + discount - fee - CASE WHEN is_tax_added THEN tax ELSE 0 END,
           discount, fee, tax
    FROM (SELECT coalesce((SELECT tier FROM fallen
                           WHERE EXISTS (SELECT FROM fallen WHERE price < 0)
                           ORDER BY price DESC, tier LIMIT 1), tier) AS tier,
                 sum(price)::bigint AS price, greatest(0, sum(discount))::bigint AS discount,
                 greatest(0, least(sum(fee), sum(price) - greatest(0, sum(tax))))::bigint AS fee,
                 greatest(0, least(sum(tax), sum(price)))::bigint AS tax,
                 bool_or(is_tax_added) AS is_tax_added
          FROM fallen
          GROUP BY 1) credits
    WHERE price > 0
$$;
