-- Every mail that would carry tickets passes through here as it is sent. While the codes are held
-- back, it says instead when they will come, and its holder is noted for release_codes(). A mail
-- that does carry them crosses the holder off, so that no second one follows.
CREATE OR REPLACE FUNCTION hold_back_codes(mail mails, contents jsonb)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    holder constant uuid := coalesce(mail.transfer_id, mail.order_id);
    due_at constant timestamptz := contents #>> '{order,codesAt}';
BEGIN
    IF contents #> '{order,tickets}' = '[]' THEN
        RETURN contents;
    ELSIF due_at IS NULL THEN
        DELETE FROM held_codes WHERE order_id = mail.order_id AND holder_id = holder;
        RETURN contents;
    END IF;

    INSERT INTO held_codes (order_id, holder_id, event_key, slot_starts_at)
    SELECT id, holder, event_key, (SELECT starts_at FROM pools WHERE key = pool_key)
    FROM orders
    WHERE id = mail.order_id
    ON CONFLICT (order_id, holder_id) DO UPDATE SET slot_starts_at = excluded.slot_starts_at;

    RETURN contents || jsonb_build_object(
        'attach', false,
        'occasion', 'codesLater',
        'values', jsonb_build_object('time', (
            SELECT mail_time(e, due_at) FROM events e WHERE id = contents #>> '{order,eventId}')));
END
$$;
