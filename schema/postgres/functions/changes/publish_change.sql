-- Tells Kafka's consumers of a change after the sale that voids no ticket, on `sale-changed`. The
-- schema of that topic lists each change and its details. They must hold no personal data, since
-- nothing can be erased from Kafka. A detail that is null is left out.
--
-- The key is the order's id, or the event's if `p_order_id` is null.
-- In PL/pgSQL, which keeps its plan: a draw calls it for every offer.
CREATE OR REPLACE FUNCTION publish_change(
    p_change text,
    p_event_key integer,
    p_order_id uuid,
    details jsonb,
    p_request_id text)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outbox (topic, order_id, request_id, payload)
    SELECT 'sale-changed', coalesce(p_order_id::text, id), p_request_id,
           jsonb_strip_nulls(coalesce(details, '{}') || jsonb_build_object(
               'change', p_change, 'eventId', id, 'orderId', p_order_id))::json
    FROM events
    WHERE key = p_event_key;
END
$$;
