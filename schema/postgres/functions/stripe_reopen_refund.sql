-- A bank can send a refund back after Stripe has called it a success. Then it is due again. With the
-- reference gone, a repeat of the news cannot undo what the operator settles later.
CREATE OR REPLACE FUNCTION stripe_reopen_refund(p_reference text)
RETURNS void
LANGUAGE sql AS $$
    UPDATE refunds
    SET settled_at = NULL, reference = NULL, retry_at = '-infinity'
    WHERE reference = p_reference;

    SELECT wait_for_standby();
$$;
