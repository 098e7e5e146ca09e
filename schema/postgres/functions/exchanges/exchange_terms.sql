-- Until when the event lets the buyer change this order's slot, with the order of a difference that
-- waits to be paid, and whatever else is in the way. Null if the event does not let them now.
CREATE OR REPLACE FUNCTION exchange_terms(the_order orders, the_event events)
RETURNS jsonb
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    deadline timestamptz;
BEGIN
    IF the_order.pool_key IS NULL OR NOT the_event.settings @> '{"exchanges": {"enabled": true}}' THEN
        RETURN NULL;
    END IF;
    SELECT starts_at - make_interval(
               hours => (the_event.settings #>> '{exchanges,untilHoursBefore}')::integer)
    INTO deadline
    FROM pools
    WHERE key = the_order.pool_key;
    IF (clock_timestamp() < deadline) IS NOT TRUE THEN
        RETURN NULL;
    END IF;

    RETURN jsonb_strip_nulls(jsonb_build_object(
        'until', rfc3339(deadline),
        'obstacle', exchange_obstacle(the_order, false),
        'pendingOrderId', (
            SELECT o.id FROM exchanges x JOIN orders o USING (id)
            WHERE x.order_id = the_order.id
              AND CASE WHEN order_status(o.status, o.expires_at, clock_timestamp()) = 'PENDING'
                       THEN NOT exchange_is_stale(o) END)));
END
$$;
