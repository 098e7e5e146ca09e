-- Replays or discards what was parked. A mail becomes due again, and a message goes to its topic
-- again; if it fails as before, it is parked as before. outcome: done, no_such, or unreadable.
CREATE OR REPLACE FUNCTION unpark(p_id bigint, p_replay boolean, p_request_id text, OUT outcome text)
LANGUAGE plpgsql AS $$
DECLARE
    item parked;
BEGIN
    -- The mail first, as in finish_mail() and resend_mail().
    PERFORM FROM mails WHERE id = (SELECT mail_id FROM parked WHERE id = p_id) FOR NO KEY UPDATE;
    SELECT * INTO item FROM parked WHERE id = p_id FOR UPDATE;
    outcome := CASE WHEN NOT FOUND OR NOT may_work_on_order(item.order_id) THEN 'no_such'
                    WHEN p_replay AND coalesce(item.order_id, item.mail_id) IS NULL THEN 'unreadable'
                    ELSE 'done'
               END;
    IF outcome <> 'done' THEN
        RETURN;
    END IF;

    DELETE FROM parked WHERE id = p_id;
    IF item.mail_id IS NOT NULL THEN
        UPDATE mails
        SET status = CASE WHEN p_replay THEN 'due' ELSE 'dropped' END,
            attempts = 0, due_at = clock_timestamp()
        WHERE id = item.mail_id;
    ELSIF p_replay THEN
        INSERT INTO outbox (topic, order_id, request_id, payload)
        VALUES (item.topic, item.order_id, p_request_id, convert_from(item.value, 'UTF8')::json);
    END IF;
    PERFORM record_action(CASE WHEN p_replay THEN 'parked.replay' ELSE 'parked.discard' END, NULL,
                          item.order_id, NULL, jsonb_build_object('about', jsonb_build_object(
                              'work', CASE WHEN item.mail_id IS NULL THEN 'message' ELSE 'mail' END,
                              'parkedAt', rfc3339(item.parked_at))));
EXCEPTION WHEN data_exception THEN -- a long message is stored cut short, and so is not JSON
    outcome := 'unreadable';
END
$$;
