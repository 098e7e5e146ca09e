-- Adds a valid ticket's `name` to a scan's answer. It is null where one is required and missing. A
-- dead code does not tell who has the ticket now.
CREATE OR REPLACE FUNCTION name_for_door(answer json, event events, ticket tickets)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
    named constant text := (SELECT name FROM ticket_names
                            WHERE order_id = ticket.order_id AND line = ticket.line);
BEGIN
    IF (named IS NOT NULL OR event.settings @> '{"names": {"required": true}}')
            AND ticket.status = 'valid' AND answer -> 'ticket' IS NOT NULL THEN
        RETURN answer::jsonb || jsonb_build_object('name', named);
    END IF;
    RETURN answer;
END
$$;
