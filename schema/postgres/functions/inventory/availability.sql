-- What is left, for display. Null if there is no such event.
CREATE OR REPLACE FUNCTION availability(p_event_id text)
RETURNS json
LANGUAGE sql AS $$
    SELECT to_json(document)
    FROM (SELECT CASE WHEN is_kept THEN 0 ELSE available END AS available,
                 CASE WHEN is_kept THEN held + available ELSE held END AS held, sold,
                 CASE WHEN is_kept THEN to_json(ARRAY(SELECT section || '{"available": 0}'
                                                      FROM jsonb_array_elements(sections::jsonb) section))
                      ELSE sections END AS sections
          FROM events, stock(events), list_is_paused(key, 0) is_kept
          WHERE id = p_event_id) document
$$;
