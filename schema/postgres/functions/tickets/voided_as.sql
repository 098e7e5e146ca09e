-- What became of a void ticket's money, by the refund that voided it. Null for a valid ticket.
CREATE OR REPLACE FUNCTION voided_as(p_refund_id uuid)
RETURNS text
LANGUAGE sql STABLE STRICT AS $$
    SELECT CASE WHEN amount > 0 THEN 'refunded'
                WHEN withheld > 0 OR reason = 'reversed' THEN 'reversed'
                ELSE 'cancelled'
           END
    FROM whole_refund(p_refund_id)
    WHERE id IS NOT NULL
$$;
