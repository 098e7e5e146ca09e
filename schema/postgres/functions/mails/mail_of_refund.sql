-- Tells the buyer of the refund that the mail is `about`: why, which tickets it voided, and the sum.
CREATE OR REPLACE FUNCTION mail_of_refund(mail mails)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    contents constant jsonb := mail_to_holder(mail, mail.about);
    refund refunds;
    occasion text;
BEGIN
    refund := whole_refund(mail.about);
    IF refund.reason = 'event_cancelled' THEN
        IF refund.change_id IS NOT NULL OR NOT EXISTS (
                SELECT FROM payments WHERE id = refund.payment_id AND outcome = 'applied') THEN
            RETURN mail_of_cancelled(mail);
        END IF;
        refund.reason := 'operator'; -- a part that was held back, and they know why already
    END IF;
    occasion := CASE
        WHEN refund.reason = 'exchanged' THEN 'cheaperVisit'
        WHEN refund.reason = 'order_changed' THEN 'unchangedVisit'
        WHEN refund.reason = 'buyer'
            THEN CASE WHEN contents #> '{order,tickets}' = '[]' THEN 'restOfRefund' ELSE 'ownRefund' END
        WHEN refund.reason = 'returned'
            THEN CASE WHEN contents #> '{order,tickets}' = '[]' THEN 'restOfRefund' ELSE 'returnSold' END
        WHEN refund.reason IN ('places_taken', 'not_on_sale', 'order_cancelled')
             AND (SELECT takes_returns FROM orders WHERE id = mail.order_id) THEN 'returnGone'
        WHEN refund.reason IN ('code_spent', 'code_ended') THEN 'lateCode'
        WHEN refund.reason IN ('too_late', 'not_on_sale', 'places_taken', 'limit_exceeded')
            THEN 'latePayment'
        WHEN refund.reason NOT IN ('reversed', 'operator', 'voided') THEN 'unusablePayment'
        WHEN contents #> '{order,tickets}' = '[]' AND refund.amount > 0 THEN 'restOfRefund'
        WHEN refund.reason = 'reversed' THEN 'reversal'
        WHEN refund.amount > 0 THEN 'refund'
        ELSE 'cancellation'
    END;

    RETURN contents || jsonb_build_object(
        'occasion', occasion,
        'prices', true,
        -- A mail about a payment that bought nothing must not show another payment's receipt.
        'receipt', NOT is_exchanged(mail.order_id)
                   AND occasion IN ('refund', 'ownRefund', 'returnSold', 'restOfRefund'),
        'refund', jsonb_build_object('amount', refund.amount, 'currency', refund.currency));
END
$$;
