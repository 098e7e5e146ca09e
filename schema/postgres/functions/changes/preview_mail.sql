-- Whom a change would tell, and the mail_contents() that one of them would get, with no link that
-- opens anything. `p_preview` is the answer to the dry run `p`. `contents` is null if nobody would
-- get a mail.
--
-- So that a preview cannot differ from the real thing, the change is made to one order, and undone.
CREATE OR REPLACE FUNCTION preview_mail(
    p_event_id text, p_kind text, p jsonb, p_preview jsonb, OUT counts jsonb, OUT contents jsonb)
LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
SET jit = off
AS $$
DECLARE
    event constant events := (SELECT events FROM events WHERE id = p_event_id);
    samples uuid[];
    sample orders;
    change changes;
BEGIN
    SELECT jsonb_build_object(
               'recipients', count(DISTINCT lower(address)) FILTER (WHERE is_real(event)),
               'withoutAddress', count(DISTINCT coalesce(t.transfer_id, o.id))
                                     FILTER (WHERE address IS NULL)),
           (array_agg(o.id) FILTER (WHERE address IS NOT NULL
                                      AND (t.used_at IS NULL OR p -> 'refundUsed' IS DISTINCT FROM 'false')))[:100]
    INTO counts, samples
    FROM orders_in_scope(event.key, p ->> 'scope') o
    JOIN tickets t ON t.order_id = o.id AND t.status = 'valid'
    LEFT JOIN transfers friend ON friend.id = t.transfer_id
    CROSS JOIN LATERAL (SELECT CASE WHEN friend.id IS NULL THEN o.email ELSE friend.email END) holder (address)
    LEFT JOIN pools slot ON slot.key = o.pool_key
    WHERE o.status = 'PAID'
      AND CASE WHEN slot.is_slot THEN slot.cancelled_by ELSE event.cancelled_by END IS NULL;
    IF samples IS NULL OR NOT is_real(event) THEN
        RETURN;
    END IF;

    BEGIN
        INSERT INTO changes (event_key, kind, scope, message, details, request_digest)
        VALUES (event.key, p_kind, p ->> 'scope', coalesce(p -> 'message', '"…"'), p || p_preview, '')
        RETURNING * INTO change;
        IF p_kind = 'postpone' THEN
            UPDATE events SET settings = (postponed_settings(settings, p)).settings
            WHERE key = event.key;
        ELSIF p_kind = 'cancel' THEN
            UPDATE events SET cancelled_by = change.id WHERE key = event.key;
        END IF;

        -- An order whose customer is busy is passed over.
        SELECT o.* INTO sample
        FROM orders o
        JOIN customers c ON c.key = o.customer_key
        WHERE o.id = ANY (samples) AND o.status = 'PAID'
        LIMIT 1
        FOR NO KEY UPDATE SKIP LOCKED;
        IF FOUND THEN
            UPDATE orders SET language = p ->> 'previewLanguage' WHERE id = sample.id
            RETURNING * INTO sample;
            UPDATE transfers SET language = NULL WHERE order_id = sample.id;
            UPDATE pools SET cancelled_by = change.id
            WHERE key = sample.pool_key AND is_slot AND p_kind = 'cancel';

            EXECUTE format('SELECT %I($1, $2, NULL)', p_kind || '_order') USING change, sample;
            SELECT mail_contents(mail) INTO contents
            FROM (SELECT mails FROM mails
                  WHERE order_id = sample.id
                    AND (about = change.id OR about IN (SELECT id FROM refunds
                                                        WHERE order_id = sample.id::text
                                                          AND change_id = change.id))
                  ORDER BY transfer_id NULLS FIRST
                  LIMIT 1) owed (mail);
        END IF;
        RAISE SQLSTATE 'UNDO0';
    EXCEPTION WHEN SQLSTATE 'UNDO0' THEN -- which leaves the variables as they are
        contents := contents || jsonb_build_object('links', ARRAY(
            SELECT link || jsonb_build_object('path', '/?event=' || p_event_id)
            FROM jsonb_array_elements(contents -> 'links') link));
    END;
END
$$;
