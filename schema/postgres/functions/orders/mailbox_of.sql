-- What reminders and offers are counted by: a digest of the mailbox() of an address in its spellings.
CREATE OR REPLACE FUNCTION mailbox_of(p_email text)
RETURNS uuid
LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT address_digest(mailbox(split_part(p_email, E'\t', 1)))
$$;
