-- Says that an entry counts, and gives the link by which the fan can come back to it on any device.
CREATE OR REPLACE FUNCTION mail_of_ballot_entered(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT ballot_mail(mail) || '{"occasion": "ballotEntered"}'
$$;
