-- An event's or a slot's name, time and venue, for a mail that is about no order.
CREATE OR REPLACE FUNCTION printed_event(p_event_key bigint, p_language text, p_pool_key bigint DEFAULT NULL)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT printed_order(jsonb_populate_record(NULL::orders, jsonb_build_object(
               'event_key', p_event_key, 'pool_key', p_pool_key, 'language', p_language)), NULL)::jsonb
$$;
