-- What is common to the addresses that reach one mailbox. Letter case does not count, nor does a
-- +tag, nor at Gmail a dot. Every hold with an address calls this, so it uses no regular expression.
CREATE OR REPLACE FUNCTION mailbox(p_email text)
RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT lower(CASE
        WHEN lower(split_part(p_email, '@', 2)) IN ('gmail.com', 'googlemail.com')
        THEN replace(split_part(split_part(p_email, '@', 1), '+', 1), '.', '') || '@gmail.com'
        ELSE split_part(split_part(p_email, '@', 1), '+', 1) || '@' || split_part(p_email, '@', 2)
    END)
$$;
