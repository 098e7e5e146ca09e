-- A holder's tickets, now that their codes are no longer held back.
CREATE OR REPLACE FUNCTION mail_of_codes(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT mail_to_holder(mail) || '{"attach": true}'
$$;
