-- Whether the list of an event, or of a slot, is in its first quarter of an hour, when no fan can have
-- a free place. Public documents then show none.
CREATE OR REPLACE FUNCTION list_is_paused(p_event_key integer, p_pool_key integer)
RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM waiting_lists
                   WHERE event_key = p_event_key AND pool_key = p_pool_key AND NOT is_ending
                     AND offers_from > statement_timestamp() AND offers_from < 'infinity')
$$;
