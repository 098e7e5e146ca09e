-- Owes the buyer their tickets again, at a new address if one is given. While such a mail is still
-- due, a repeat adds none. outcome: due (body: the order), no_order, rehearsal, no_tickets,
-- or no_address.
CREATE OR REPLACE FUNCTION resend_mail(
    p_order_id uuid, p_email text, p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql AS $$
DECLARE
    the_order orders;
    replaced_ids uuid[];
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id FOR NO KEY UPDATE;
    outcome := CASE
        WHEN NOT FOUND THEN 'no_order'
        WHEN is_rehearsal(the_order.event_key) THEN 'rehearsal'
        WHEN NOT EXISTS (SELECT FROM tickets
                         WHERE order_id = p_order_id AND status = 'valid' AND code IS NOT NULL)
            THEN 'no_tickets'
        WHEN coalesce(p_email, the_order.email) IS NULL THEN 'no_address'
        ELSE 'due'
    END;
    IF outcome <> 'due' THEN
        RETURN;
    END IF;

    -- A mail is written to the order's address as it then stands, so one that is still due would
    -- follow a change. If it is already on its way to the old address, it ends as `sent`.
    WITH replaced AS (
        UPDATE mails
        SET status = 'dropped', sender = NULL
        WHERE order_id = p_order_id AND kind = 'tickets'
          AND (status = 'parked' OR status = 'due' AND p_email <> the_order.email)
        RETURNING id
    )
    SELECT array_agg(id) INTO replaced_ids FROM replaced;
    DELETE FROM parked WHERE mail_id = ANY (replaced_ids);

    -- The first mail is about the order itself, so that a later `ticket-ready` adds no second one.
    INSERT INTO mails (order_id, kind, about, request_id)
    SELECT p_order_id, 'tickets',
           CASE WHEN count(*) = 0 THEN p_order_id ELSE gen_random_uuid() END, p_request_id
    FROM mails
    WHERE order_id = p_order_id AND kind = 'tickets'
    HAVING count(*) FILTER (WHERE status = 'due') = 0
    ON CONFLICT DO NOTHING;

    UPDATE orders SET email = coalesce(p_email, email) WHERE id = p_order_id
    RETURNING order_dossier(orders) INTO body;
END
$$;
