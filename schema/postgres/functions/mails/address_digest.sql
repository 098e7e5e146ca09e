-- Finds an address's mails by their index: address_digest(email) = address_digest('ada@example.com').
CREATE OR REPLACE FUNCTION address_digest(email text)
RETURNS uuid
LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT md5(lower(email))::uuid
$$;
