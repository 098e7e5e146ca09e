-- list_wants(), for the box office. Staff may say that they mean to go ahead of the list. Blocked
-- places were never the list's.
CREATE OR REPLACE FUNCTION list_wants_from_office(p_event_key integer, choice choice, ask hold_request)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    on_sale constant bigint[] := ARRAY(
        SELECT key FROM places
        WHERE key = ANY (choice.place_keys) AND NOT blocked
          AND (ask.seats IS NOT NULL OR NOT ask.office @> '{"blocked": true}')); -- a closed pool's
BEGIN
    RETURN on_sale <> '{}' AND NOT ask.office @> '{"passWaitlist": true}'
        AND list_wants(p_event_key, (choice.pool).key, on_sale);
END
$$;
