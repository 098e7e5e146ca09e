-- Tells the buyer that tickets have come back from a friend. Their new codes follow in another mail.
CREATE OR REPLACE FUNCTION mail_of_transfer_return(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT mail_of_transfer_answer(mail) || '{"occasion": "transferReturned"}'
$$;
