-- An event's newest changes, the newest first. Null if there is no such event.
CREATE OR REPLACE FUNCTION list_changes(p_event_id text, p_limit integer)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT json_build_object('changes', ARRAY(SELECT change_json(changes)
                                                      FROM changes
                                                      WHERE event_key = e.key
                                                      ORDER BY created_at DESC
                                                      LIMIT p_limit),
                                     'mailsWaiting', (SELECT count(*)
                                                      FROM (SELECT FROM mails
                                                            WHERE status = 'due' AND is_bulk
                                                            LIMIT 100000) waiting))
            FROM events e
            WHERE id = p_event_id);
END
$$;
