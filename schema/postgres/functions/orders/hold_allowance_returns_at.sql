-- So that nobody keeps places off sale by holding them again and again, a customer may spend three
-- hold lengths in any twelve on holds that end unpaid. Holds that overlap count once, and one that
-- is running counts as far as it has got. On a tour, all nights' holds count, and the length is the
-- longest that a night has.
--
-- The unpaid changes of one order, `p_exchange_of`, have the same allowance to themselves.
--
-- Returns when the customer may hold again. Going back from now, it finds the moment at which the
-- unpaid holds add up to three lengths, and adds twelve lengths to it. Null if they add up to less.
CREATE OR REPLACE FUNCTION hold_allowance_returns_at(
    p_customer_key bigint, p_hold interval, at timestamptz, p_exchange_of uuid DEFAULT NULL)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT max(lower(span) + (spent - 3 * p_hold)) + 12 * p_hold
        FROM (SELECT span, sum(upper(span) - lower(span)) OVER (ORDER BY span DESC) AS spent
              FROM (SELECT unnest(range_agg(tstzrange(least(began, ended), ended))) AS span
                    FROM orders,
                         date_trunc('milliseconds', created_at) began, -- as expires_at is
                         least(at, expires_at, CASE status WHEN 'CANCELLED' THEN changed_at END) ended
                    WHERE customer_key = p_customer_key
                      AND exchange_of IS NOT DISTINCT FROM p_exchange_of AND NOT is_offer(orders)
                      AND status IN ('PENDING', 'EXPIRED', 'CANCELLED')) unpaid
             ) spans
        WHERE spent >= 3 * p_hold);
END
$$;
