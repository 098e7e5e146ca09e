-- Tells a waiting fan that no offer will come.
CREATE OR REPLACE FUNCTION mail_of_list_closed(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_build_object(
        'order', printed_event(key, mail.language, NULL),
        'occasion', CASE WHEN cancelled_by IS NULL THEN 'listClosed' ELSE 'listCancelled' END)
    FROM events
    WHERE key = mail.event_key
$$;
