-- An event with its long texts and what a buyer must know before paying, which the list leaves out.
-- Null if it is not public. Every waiting fan downloads it, so rules that are not set are absent.
CREATE OR REPLACE FUNCTION show_event(p_id text, p_with_terms boolean, p_test_payments boolean)
RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT event_json(events, p_test_payments)::jsonb
           || jsonb_build_object('description', settings -> 'description')
           || jsonb_strip_nulls(jsonb_build_object(
                  'names', CASE WHEN settings @> '{"names": {"required": true}}'
                                THEN settings -> 'names' END,
                  'resaleNotice', settings -> 'resaleNotice',
                  'codesAt', settings -> 'codesAt',
                  'codesHoursBefore', settings -> 'codesHoursBefore'))
           || CASE WHEN p_with_terms IS FALSE THEN '{}'
                   ELSE jsonb_build_object('terms', settings -> 'terms') END
    FROM events
    WHERE id = p_id AND hidden_since IS NULL
$$;
