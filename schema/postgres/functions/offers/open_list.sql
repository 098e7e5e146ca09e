-- For a ballot: hands an event to its list, sold out or not, or moves the time at which offers begin.
CREATE OR REPLACE FUNCTION open_list(p_event_key integer, p_pool_key integer, p_offers_from timestamptz)
RETURNS void
LANGUAGE sql AS $$
    UPDATE events SET has_list = true WHERE key = p_event_key AND NOT has_list;

    INSERT INTO waiting_lists (event_key, pool_key, offers_from)
    VALUES (p_event_key, p_pool_key, p_offers_from)
    ON CONFLICT (event_key, pool_key) DO UPDATE SET offers_from = p_offers_from, is_ending = false;

    INSERT INTO list_wakes (line_key) VALUES (p_event_key);
$$;
