-- Tells the buyer that the friend has accepted or declined the transfer that the mail is `about`.
CREATE OR REPLACE FUNCTION mail_of_transfer_answer(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_set(mail_to_holder(mail), '{order,tickets}', '[]') || jsonb_build_object(
               'occasion', CASE status WHEN 'declined' THEN 'transferDeclined'
                                       ELSE 'transferAccepted' END,
               'values', jsonb_build_object(
                   'email', coalesce(email, '…'),
                   'tickets', (SELECT string_agg(reference, ', ')
                               FROM json_array_elements_text(transfer_json(t) -> 'references') reference)))
    FROM transfers t
    WHERE id = mail.about
$$;
