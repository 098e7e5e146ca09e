-- Leases refunds that are due on Stripe's payments, for one more try each. One whose reason is
-- `reversed` has failed once already, in Stripe's dashboard, and is left to the operator.
--
-- The refund's id is the idempotency key, which makes quick retries safe. But a key replays even an
-- error, so later tries each get a new one. Those come an hour or more after the try before, by
-- when a refund that it made shows in Stripe's list, where the caller always looks first.
--
-- The refunds of a cancellation are bulk. They come last, so that thousands hold up no other.
CREATE OR REPLACE FUNCTION stripe_lease_refunds(p_limit integer)
RETURNS TABLE (id uuid, order_id text, payment_id text, currency text,
               attempt integer, idempotency_key text, is_bulk boolean)
LANGUAGE sql AS $$
    WITH due AS MATERIALIZED (
        SELECT r.id
        FROM refunds r
        JOIN payments p ON p.id = r.payment_id AND p.status = 'succeeded' AND r.reason <> 'reversed'
        WHERE r.settled_at IS NULL AND r.retry_at <= statement_timestamp()
          AND p.provider = 'stripe'
          AND NOT EXISTS (SELECT FROM database_refusal())
        ORDER BY r.change_id IS NOT NULL, r.retry_at
        LIMIT p_limit
        FOR NO KEY UPDATE OF r SKIP LOCKED
    )
    UPDATE refunds r
    SET attempts = r.attempts + 1,
        retry_at = clock_timestamp() + greatest(stripe_retry_delay(r.attempts + 1), '30 seconds')
    FROM due
    WHERE r.id = due.id
    RETURNING r.id, r.order_id, r.payment_id, r.currency, r.attempts,
              CASE WHEN stripe_retry_delay(r.attempts - 1) < '1 hour' THEN r.id::text
                   ELSE r.id || '-' || r.attempts
              END,
              r.change_id IS NOT NULL
$$;
