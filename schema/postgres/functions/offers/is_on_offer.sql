-- Whether somebody can still pay for a return. It is worked out and never stored, so a return is
-- free again the moment that its offer ends, however it ends.
CREATE OR REPLACE FUNCTION is_on_offer(handed returns)
RETURNS boolean
LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM orders
                   WHERE id = handed.offer_id
                     AND order_status(status, expires_at, clock_timestamp()) = 'PENDING')
$$;
