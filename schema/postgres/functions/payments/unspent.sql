-- How much of an applied payment still pays for valid tickets. Over an order's payments, these add up
-- to those tickets' prices.
CREATE OR REPLACE FUNCTION unspent(payment payments)
RETURNS bigint
LANGUAGE sql STABLE AS $$
    SELECT (payment.amount - coalesce(sum(amount + withheld + waived + kept), 0))::bigint
    FROM refunds
    WHERE payment_id = payment.id
$$;
