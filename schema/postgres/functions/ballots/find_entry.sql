-- The entry of the applicant `p`, who is a customer or has a mail's key. Null if there is none.
CREATE OR REPLACE FUNCTION find_entry(p_ballot_key integer, p jsonb)
RETURNS ballot_entries
LANGUAGE sql STABLE AS $$
    SELECT * FROM ballot_entries WHERE key = p ->> 'key' AND ballot_key + 0 = p_ballot_key
    UNION ALL
    SELECT * FROM ballot_entries
    WHERE (customer_id, is_guest, ballot_key) = (p ->> 'customerId', (p -> 'isGuest')::boolean, p_ballot_key)
$$;
