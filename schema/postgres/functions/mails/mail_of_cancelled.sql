-- Tells the buyer of a cancellation, with the operator's message. The mail is `about` the refund that
-- voided their tickets, or that of a payment that came afterwards. An unpaid invoice has neither.
CREATE OR REPLACE FUNCTION mail_of_cancelled(mail mails)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    contents constant jsonb := mail_to_holder(mail, mail.about);
    has_tickets constant boolean := contents #> '{order,tickets}' <> '[]';
    owed constant bigint := (SELECT sum(amount) FROM refunds WHERE id = mail.about OR part_of = mail.about);
BEGIN
    RETURN (
        SELECT contents || jsonb_build_object(
            'occasion', CASE WHEN owed IS NULL THEN 'calledOffInvoice'
                             WHEN NOT has_tickets THEN 'calledOffPayment'
                             WHEN owed = 0 THEN 'calledOffUnpaid'
                             WHEN office_payment IS NOT NULL THEN 'calledOffByHand'
                             ELSE 'calledOff'
                        END,
            'message', in_language(message, contents ->> 'language'),
            'prices', true,
            'receipt', has_tickets AND owed > 0 AND NOT is_exchanged(o.id),
            'refund', jsonb_build_object('amount', owed, 'currency', currency))
        FROM orders o
        LEFT JOIN changes ON changes.id = cancellation_of(o.event_key, pool_key)
        WHERE o.id = mail.order_id);
END
$$;
