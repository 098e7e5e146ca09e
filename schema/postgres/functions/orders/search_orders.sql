-- The ids of the orders that a text may mean, for find_orders(). They include the newest `p_limit`
-- before `p_after` in these events, and may include others. `p_text` has the spellings of an
-- address, if it is one, and last what was typed: see email_spellings.sql.
--
-- An index on parts of words would be written by every purchase, and would keep pieces of erased
-- addresses. So a search reads the tables instead, once each and on one core. Only what names one
-- order outright is answered from an index.
--
-- Ids are random, so a short text is part of many by chance. They are searched from six characters.
CREATE OR REPLACE FUNCTION search_orders(
    p_text text, p_event_keys integer[], p_after uuid, p_limit integer)
RETURNS uuid[]
LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan -- drops the conditions that this text cannot meet
SET enable_seqscan = on
SET max_parallel_workers_per_gather = 0
SET jit = off
AS $$
DECLARE
    typed constant text := split_part(p_text, E'\t', -1);
    part constant text := btrim(searchable(typed));
    patterns constant text[] := ARRAY(
        SELECT '%' || regexp_replace(word, '[\\%_]', '\\\&', 'g') || '%'
        FROM string_to_table(part, ' ') word);
    is_long constant boolean := length(part) >= 6;
    is_of_uuid constant boolean := is_long AND part ~ '^[0-9a-f-]+$';
    whole_uuid constant uuid := substring(part FROM '^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$');
    whole_reference constant text :=
        substring(translate(part, '- ', '') FROM '^([0-9a-tv-z]{8})[0-9]{0,4}$');
    -- Half a reference or more, without a ticket's number, and the bits that it stands for.
    piece constant text := substring(
        translate(regexp_replace(part, '(?<=\w{4})-\d{1,2}$', ''), 'oil- ', '011')
        FROM '^[0-9a-tv-z]{4,7}$');
    bits constant bigint := (
        SELECT sum((strpos('0123456789abcdefghjkmnpqrstvwxyz', letter) - 1)::bigint
                   << 5 * (length(piece) - place::integer))
        FROM string_to_table(piece, NULL) WITH ORDINALITY letters (letter, place));
    mask constant bigint := (1::bigint << 5 * length(piece)) - 1;
    named constant uuid[] := ARRAY(
        SELECT id FROM orders WHERE id = whole_uuid
        UNION
        SELECT id
        FROM unnest(p_event_keys) each_key,
             LATERAL (SELECT id FROM orders
                      WHERE event_key = each_key AND serial = order_serial(whole_reference)
                      LIMIT 1) by_index
        WHERE whole_reference IS NOT NULL
        UNION
        SELECT order_id FROM tickets
        WHERE id IN (whole_uuid, (SELECT ticket_id FROM door_list
                                  WHERE code_hash = sha256(convert_to(typed, 'UTF8')))));
    before constant uuid := coalesce(p_after, 'ffffffff-ffff-ffff-ffff-ffffffffffff');
    buyers bigint[];
BEGIN
    IF named <> '{}' THEN
        RETURN named;
    END IF;

    buyers := ARRAY(
        SELECT key FROM customers
        WHERE (id = typed OR is_long AND NOT is_guest AND strpos(lower(id), part) > 0)
          AND id NOT LIKE 'erased-%');
    RETURN ARRAY(
        (SELECT id FROM orders
         WHERE event_key = ANY (p_event_keys) AND id < before
           AND (concat_ws(' ', searchable(email), searchable(office_name), searchable(office_note),
                          searchable(office_reference)) LIKE ALL (patterns)
                OR typed <> p_text AND lower(email) = ANY (email_spellings(p_text))
                OR is_of_uuid AND strpos(id::text, part) > 0
                OR bits IS NOT NULL AND (
                    SELECT bits IN (whole & mask, whole >> 5 & mask, whole >> 10 & mask,
                                    whole >> 15 & mask, whole >> 20 & mask)
                    FROM (SELECT scrambled_serial(serial) AS whole OFFSET 0) reference))
         ORDER BY id DESC LIMIT p_limit)
        UNION
        (SELECT id FROM orders
         WHERE customer_key IN (SELECT unnest(buyers))
           AND event_key = ANY (p_event_keys) AND id < before
         ORDER BY id::text COLLATE "C" DESC LIMIT p_limit) -- not by the index of all orders
        UNION
        (SELECT DISTINCT order_id::uuid FROM payments
         WHERE (id = typed OR is_long AND strpos(lower(id), part) > 0)
           AND event_key = ANY (p_event_keys) AND order_id < before::text
         ORDER BY 1 DESC LIMIT p_limit)
        UNION
        SELECT order_id FROM tickets WHERE is_of_uuid AND strpos(id::text, part) > 0
        UNION
        SELECT order_id FROM transfers
        WHERE searchable(email) LIKE ALL (patterns) OR lower(email) = ANY (email_spellings(p_text))
        UNION
        SELECT order_id FROM places
        WHERE seat IN (typed, upper(typed)) AND order_id IS NOT NULL);
END
$$;
