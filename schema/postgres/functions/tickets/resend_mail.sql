-- Owes the buyer their tickets again, at a new address if one is given: see set_email(). While such
-- a mail is still due, or waits for new codes, a repeat adds none. outcome: due (body: the order),
-- no_order, rehearsal, no_tickets, or no_address.
CREATE OR REPLACE FUNCTION resend_mail(
    p_order_id uuid, p_email text, p_new_key text, p_request_id text,
    OUT outcome text, OUT body json)
LANGUAGE plpgsql AS $$
DECLARE
    the_order orders;
    dropped_ids uuid[];
    was_owed boolean;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id FOR NO KEY UPDATE;
    outcome := CASE
        WHEN NOT FOUND OR NOT may_work_on_order(p_order_id) THEN 'no_order'
        WHEN NOT (SELECT is_real(events) FROM events WHERE key = the_order.event_key) THEN 'rehearsal'
        WHEN NOT EXISTS (SELECT FROM tickets
                         WHERE order_id = p_order_id AND status = 'valid'
                           AND (transfer_id IS NULL OR p_email IS NOT NULL)
                           AND (code IS NOT NULL OR the_order.email_change_id IS NOT NULL))
            THEN 'no_tickets'
        WHEN coalesce(p_email, the_order.email) IS NULL THEN 'no_address'
        ELSE 'due'
    END;
    IF outcome <> 'due' THEN
        RETURN;
    END IF;

    was_owed := EXISTS (SELECT FROM mails
                        WHERE order_id = p_order_id AND transfer_id IS NULL
                          AND kind = 'tickets' AND status = 'due')
                OR EXISTS (SELECT FROM tickets
                           WHERE order_id = p_order_id AND transfer_id IS NULL
                             AND status = 'valid' AND code IS NULL);
    IF split_part(p_email, E'\t', 1) IS DISTINCT FROM the_order.email AND p_email IS NOT NULL THEN
        PERFORM set_email(the_order, p_email, p_new_key, p_request_id);
        PERFORM record_action('order.changeEmail', NULL, p_order_id,
                              jsonb_build_object('email', the_order.email),
                              jsonb_build_object('email', split_part(p_email, E'\t', 1)));
    ELSIF NOT was_owed THEN
        PERFORM record_action('order.resend', NULL, p_order_id, NULL,
                              jsonb_build_object('email', the_order.email));
    END IF;

    WITH dropped AS (
        UPDATE mails
        SET status = 'dropped'
        WHERE order_id = p_order_id AND transfer_id IS NULL AND kind = 'tickets' AND status = 'parked'
        RETURNING id
    )
    SELECT array_agg(id) INTO dropped_ids FROM dropped;
    DELETE FROM parked WHERE mail_id = ANY (dropped_ids);

    -- If the usual mail is not owed yet it serves, so that a later `ticket-ready` adds no second one.
    PERFORM owe_mails(p_order_id, p_request_id);
    INSERT INTO mails (order_id, kind, about, request_id)
    SELECT p_order_id, 'tickets', gen_random_uuid(), p_request_id
    WHERE NOT EXISTS (SELECT FROM mails
                      WHERE order_id = p_order_id AND transfer_id IS NULL
                        AND kind = 'tickets' AND status = 'due')
      AND NOT EXISTS (SELECT FROM tickets
                      WHERE order_id = p_order_id AND transfer_id IS NULL
                        AND status = 'valid' AND code IS NULL);

    body := (SELECT order_staff_view(orders) FROM orders WHERE id = p_order_id);
END
$$;
