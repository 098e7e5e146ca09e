-- One of a request's choices, as staff see it. choice_of() writes them.
CREATE OR REPLACE FUNCTION choice_json(p_choice text)
RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('eventId', e.id, 'eventName', e.settings ->> 'name',
                              'section', part[2], 'slot', part[3])
    FROM regexp_match(p_choice, '^(\d+)(?::(.*)|@(.*))?$') part
    LEFT JOIN lines e ON e.key = part[1]::integer
$$;
