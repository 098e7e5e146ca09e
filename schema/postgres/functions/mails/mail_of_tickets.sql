-- A holder's tickets, as a PDF, and for the buyer the receipt.
CREATE OR REPLACE FUNCTION mail_of_tickets(mail mails)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    contents constant jsonb := mail_to_holder(mail);
    is_gift constant boolean :=
        (SELECT office_payment = 'comp' FROM orders WHERE id = mail.order_id) IS TRUE;
    holder_since constant timestamptz :=
        coalesce((SELECT changed_at FROM transfers WHERE id = mail.transfer_id), '-infinity');
BEGIN
    RETURN contents || jsonb_build_object(
        'occasion', CASE WHEN mail.transfer_id IS NOT NULL THEN 'transferTickets'
                         WHEN is_gift THEN 'complimentary'
                         ELSE 'tickets'
                    END,
        'attach', true,
        'prices', mail.transfer_id IS NULL,
        'receipt', mail.transfer_id IS NULL AND NOT is_gift)
        -- Its receipt is for the slot that was first bought, and so would mislead.
        || CASE WHEN EXISTS (SELECT FROM exchanges WHERE order_id = mail.order_id AND made_at > holder_since)
                THEN '{"occasion": "changedVisit", "receipt": false}' ELSE '{}' END::jsonb;
END
$$;
