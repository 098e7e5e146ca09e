-- The entry that a mail is for, or null. The mail is about that entry, or about its ballot.
CREATE OR REPLACE FUNCTION entry_of_mail(mail mails)
RETURNS ballot_entries
LANGUAGE sql STABLE AS $$
    SELECT entry
    FROM ballot_entries entry
    JOIN ballots ballot ON ballot.key = ballot_key
    WHERE mailbox = mailbox_of(mail.email) AND is_confirmed AND mail.about IN (entry.id, ballot.id)
$$;
