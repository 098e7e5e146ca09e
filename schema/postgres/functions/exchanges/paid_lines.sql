-- What an order's own payment is for, which a change of slot must not alter on its receipt: its lines
-- as they were bought or, in an order for a difference, one line for all of that.
CREATE OR REPLACE FUNCTION paid_lines(the_order orders)
RETURNS SETOF order_lines
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
DECLARE
    whole order_lines;
BEGIN
    IF the_order.exchange_of IS NULL THEN
        RETURN QUERY
        SELECT (bought).*
        FROM (SELECT coalesce((SELECT former
                               FROM exchanges x,
                                    jsonb_populate_recordset(NULL::order_lines, lines_before) former
                               WHERE x.order_id = l.order_id AND made_at IS NOT NULL
                                 AND former.line = l.line
                               ORDER BY made_at
                               LIMIT 1), l) AS bought
              FROM order_lines l
              WHERE order_id = the_order.id OFFSET 0) lines;
        RETURN;
    END IF;

    SELECT the_order.id, 1, lines_after #>> '{0,slot}', difference, 0, 0, 0, greatest(0, least(
               difference, (SELECT sum(tax) FROM jsonb_to_recordset(lines_after) l (tax bigint))
                           - (SELECT sum(tax) FROM jsonb_to_recordset(lines_before) l (tax bigint))))
    INTO STRICT whole.order_id, whole.line, whole.slot, whole.price, whole.discount, whole.fee,
                whole.fee_tax, whole.tax
    FROM exchanges
    WHERE id = the_order.id;
    whole.face_value := whole.price - CASE WHEN NOT (the_order.tax).included THEN whole.tax ELSE 0 END;
    RETURN NEXT whole;
END
$$;
