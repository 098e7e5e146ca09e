-- The names under which a customer and an address are barred, in the order in which they are
-- locked. Each is null if its argument is. No address has a colon, so the two kinds never meet.
CREATE OR REPLACE FUNCTION bar_subjects(p_customer_id text, p_email text)
RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT ARRAY['customer:' || p_customer_id, mailbox(p_email)]
$$;
