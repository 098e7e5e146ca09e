-- What anyone may know of a cancellation. Null for a null id.
CREATE OR REPLACE FUNCTION cancellation_json(p_change_id uuid)
RETURNS jsonb
LANGUAGE sql STABLE STRICT AS $$
    SELECT jsonb_build_object('at', rfc3339(created_at), 'message', message)
    FROM changes
    WHERE id = p_change_id
$$;
