-- Stores a change that check_change() has passed, with the list of the orders that it must reach:
-- those that are paid now, and not already cancelled. `p_details` join the change's document.
CREATE OR REPLACE FUNCTION start_change(
    event events, p_kind text, p jsonb, p_details jsonb DEFAULT '{}')
RETURNS changes
LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
SET jit = off
AS $$
DECLARE
    change changes;
    listed integer;
BEGIN
    INSERT INTO changes (event_key, kind, scope, message, details, idempotency_key, request_digest)
    VALUES (event.key, p_kind, p ->> 'scope', p -> 'message', p_details, p ->> 'idempotencyKey',
            sha256(convert_to(p::text, 'UTF8')))
    RETURNING * INTO change;

    INSERT INTO change_orders (change_id, order_id)
    SELECT change.id, o.id
    FROM orders_in_scope(event.key, change.scope) o
    LEFT JOIN pools slot ON slot.key = o.pool_key
    WHERE o.status = 'PAID' AND o.quantity > 0
      AND CASE WHEN slot.is_slot THEN slot.cancelled_by ELSE event.cancelled_by END IS NULL;
    GET DIAGNOSTICS listed = ROW_COUNT;

    UPDATE changes
    SET orders = listed, finished_at = CASE WHEN listed = 0 THEN created_at END
    WHERE id = change.id
    RETURNING * INTO change;
    RETURN change;
END
$$;
