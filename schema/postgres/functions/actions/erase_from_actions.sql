-- The action log's part of erase(), which has yet to clear these orders. Who did what, and when,
-- stays. An action loses its reason and its addresses if it is about one of the orders, or has one
-- of `p_spellings` as a former address. Any other reason loses the words that name the person.
CREATE OR REPLACE FUNCTION erase_from_actions(
    p_order_ids uuid[], p_spellings text[], p_customer_ids text[])
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = on -- it reads the whole log, which only staff make longer
AS $$
DECLARE
    personal constant text[] := '{email, name, note}';
    names constant text[] := p_spellings || p_customer_ids || ARRAY(
        SELECT unnest(ARRAY[email, office_name]) FROM orders WHERE id = ANY (p_order_ids)
        UNION
        SELECT name FROM ticket_names WHERE order_id = ANY (p_order_ids)
        UNION
        SELECT unnest(ARRAY[before ->> 'email', after ->> 'email'])
        FROM actions
        WHERE order_id = ANY (p_order_ids));
    -- Any of them as whole words, so that the customer 42 is not found in "Row 142".
    naming constant text := (
        SELECT '(?<![a-z0-9])(' || string_agg(regexp_replace(name, '([!-/:-@[-`{-~])', '\\\1', 'g'), '|')
               || ')(?![a-z0-9])'
        FROM unnest(names) name
        WHERE name <> '');
BEGIN
    UPDATE actions
    SET reason = NULL, is_erased = true,
        before = nullif(before - personal, '{}'), after = nullif(after - personal, '{}')
    WHERE (order_id = ANY (p_order_ids)
           OR ARRAY[lower(before ->> 'email'), lower(after ->> 'email')] && p_spellings)
      AND (reason IS NOT NULL OR before ?| personal OR after ?| personal);

    UPDATE actions
    SET reason = regexp_replace(reason, naming, '[...]', 'gi'), is_erased = true
    WHERE reason ~* naming;
END
$$;
