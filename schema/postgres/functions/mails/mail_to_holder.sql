-- What every mail about an order starts from: its holder's present address and language, their
-- valid tickets or those that a refund voided, and the link to their page. See mail_contents().
CREATE OR REPLACE FUNCTION mail_to_holder(mail mails, p_refund_id uuid DEFAULT NULL)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    the_order orders;
    friend transfers;
    printed jsonb;
BEGIN
    SELECT * INTO STRICT the_order FROM orders WHERE id = mail.order_id;
    SELECT * INTO friend FROM transfers WHERE id = mail.transfer_id;
    printed := printed_order(the_order, p_refund_id, mail.transfer_id);

    RETURN jsonb_build_object(
        'to', CASE WHEN mail.transfer_id IS NULL THEN the_order.email ELSE friend.email END,
        'language', printed -> 'language',
        'order', printed,
        'links', jsonb_build_array(CASE WHEN mail.transfer_id IS NULL
            THEN jsonb_build_object('label', 'viewOrder', 'path', order_path(the_order))
            ELSE jsonb_build_object('label', 'viewTickets', 'path', format(
                     '/?event=%s#transfer=%s', printed ->> 'eventId', friend.token)) END),
        'footnote', CASE WHEN mail.transfer_id IS NULL THEN 'keepPrivate' ELSE 'keepTicketsPrivate' END);
END
$$;
