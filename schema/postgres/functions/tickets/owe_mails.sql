-- Adds whichever mails the order's rows call for and it lacks: each holder's tickets, once all are
-- signed and again when they have been replaced; and for each refund, one to the buyer and one to
-- each friend whose tickets it voided. Returns how many, or null if there is no such order.
CREATE OR REPLACE FUNCTION owe_mails(p_order_id uuid, p_request_id text)
RETURNS integer
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    address text;
    sends_mail boolean;
    tickets_about uuid;
    order_exists boolean;
    added integer;
BEGIN
    -- The lock makes two messages about one order, or a message and a resend, run one by one.
    SELECT email, (SELECT is_real(events) FROM events WHERE key = event_key),
           coalesce(email_change_id, id)
    INTO address, sends_mail, tickets_about
    FROM orders
    WHERE id = p_order_id
    FOR NO KEY UPDATE;
    order_exists := FOUND;

    DELETE FROM awaited_mails WHERE order_id = p_order_id;
    IF NOT order_exists THEN
        RETURN NULL;
    END IF;

    INSERT INTO mails (order_id, kind, about, transfer_id, request_id)
    SELECT p_order_id, kind, about, friend, p_request_id
    FROM (
        -- A friend's is `about` their newest ticket.
        SELECT 'tickets',
               CASE WHEN transfer_id IS NULL THEN tickets_about
                    ELSE (array_agg(id ORDER BY issued_at DESC, line))[1] END,
               transfer_id
        FROM tickets
        WHERE order_id = p_order_id
        GROUP BY transfer_id
        HAVING bool_and(code IS NOT NULL) FILTER (WHERE status = 'valid')
        UNION ALL
        SELECT 'refund', id, NULL FROM refunds WHERE order_id = p_order_id::text
        UNION ALL
        SELECT DISTINCT 'transfer_loss', refund_id, transfer_id
        FROM tickets
        WHERE order_id = p_order_id AND transfer_id IS NOT NULL AND refund_id IS NOT NULL
    ) called_for (kind, about, friend)
    WHERE sends_mail
      AND CASE WHEN friend IS NULL THEN address
               ELSE (SELECT email FROM transfers WHERE id = friend) END IS NOT NULL
    ON CONFLICT DO NOTHING;

    GET DIAGNOSTICS added = ROW_COUNT;
    RETURN owe_postponed_mail(p_order_id, p_request_id) + added;
END
$$;
