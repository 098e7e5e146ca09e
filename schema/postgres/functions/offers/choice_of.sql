-- One of a request's `choices`: an event's slot, or its section, or any of its sections.
CREATE OR REPLACE FUNCTION choice_of(p_event_key integer, p_section text, p_slot text)
RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT p_event_key::text || coalesce('@' || p_slot, ':' || p_section, '')
$$;
