-- A holder's tickets, as a PDF, and for the buyer the receipt.
CREATE OR REPLACE FUNCTION mail_of_tickets(mail mails)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    contents constant jsonb := mail_to_holder(mail);
    is_gift constant boolean :=
        (SELECT office_payment = 'comp' FROM orders WHERE id = mail.order_id) IS TRUE;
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
        || CASE WHEN is_exchanged(mail.order_id) AND mail.transfer_id IS NULL
                THEN '{"occasion": "changedVisit", "receipt": false}' ELSE '{}' END::jsonb;
END
$$;
