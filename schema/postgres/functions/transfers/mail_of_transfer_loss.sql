-- Tells a friend that tickets are no longer theirs: the refund that the mail is `about` has voided
-- them, or else they have gone back to the buyer. Of the buyer's mail it takes only the operator's
-- message.
CREATE OR REPLACE FUNCTION mail_of_transfer_loss(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT mail_to_holder(mail, mail.about) || CASE
        WHEN EXISTS (SELECT FROM refunds WHERE id = mail.about)
        THEN jsonb_build_object('occasion', 'transferVoided',
                                'message', mail_of_refund(mail) -> 'message')
        ELSE '{"occasion": "transferTakenBack"}'
    END
$$;
