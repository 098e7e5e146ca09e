-- The ballot entries that have one of these customer ids, or one of these spellings of an address.
CREATE OR REPLACE FUNCTION entries_to_erase(p_customer_ids text[], p_spellings text[])
RETURNS ballot_entries[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT e FROM ballot_entries e WHERE customer_id = ANY (p_customer_ids)
        UNION
        SELECT e FROM ballot_entries e
        WHERE mailbox = ANY (ARRAY(SELECT mailbox_of(unnest(p_spellings)))) AND lower(email) = ANY (p_spellings))
$$;
