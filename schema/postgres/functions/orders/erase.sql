-- Erases any of a customer's id, an address, and whom one box-office order is for, all or nothing.
-- Orders, payments and tickets stay. The box office's own id, which is empty, is never erased.
--
-- An address may be on an order that someone else made, as a gift. So it takes the buyer's id with
-- it only if that buyer has used no other address; the ids that stay are reported.
-- It may also be that of a friend, to whom tickets were offered: see erase_friend().
--
-- outcome: erased (body: the counts), barred, or a refusal of erasure_obstacle(). A dry run answers alike.
CREATE OR REPLACE FUNCTION erase(
    p_customer_id text,
    p_email text,
    p_dry_run boolean,
    p_waive_limit boolean,
    p_request_id text,
    p_office_order uuid DEFAULT NULL,
    OUT outcome text,
    OUT body json)
LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    spellings constant text[] := email_spellings(p_email);
    addressed constant bigint[] := ARRAY(
        SELECT customer_key FROM orders_with_email(p_email)
        UNION ALL
        SELECT customer_key FROM orders WHERE id = p_office_order AND office_payment IS NOT NULL);
    received constant transfers[] := ARRAY(
        SELECT t FROM transfers t WHERE lower(email) = ANY (spellings));
    listed constant requests[] := ARRAY(
        SELECT r FROM requests r
        WHERE customer_id = p_customer_id
           OR mailbox = ANY (ARRAY(SELECT mailbox_of(unnest(spellings)))) AND lower(email) = ANY (spellings));
    entries ballot_entries[];
    buyers bigint[];
    forgotten bigint[]; -- the buyers who lose their id
    order_ids uuid[];
    addressed_mails uuid[];
    mail_ids uuid[];    -- those of them that have yet to go
    erased_values text[];
    subjects text[]; -- under which they may be barred
    uses lane_code_uses[]; -- of personal codes, which stay spent
BEGIN
    -- So that none of them gets an offer meanwhile. make_offer() locks these first, too.
    PERFORM FROM requests
    WHERE key = ANY (ARRAY(SELECT key FROM unnest(listed))) AND state = 'waiting'
    FOR NO KEY UPDATE;

    -- `+ 0` and `::text` keep the sort from matching an index. With old statistics, the planner
    -- might otherwise read all of that index to spare a sort.
    buyers := ARRAY(
        SELECT key FROM customers
        WHERE key = ANY (addressed || ARRAY(
            SELECT key FROM customers
            WHERE id = ANY (p_customer_id || ARRAY(SELECT nullif(id, '') FROM customers
                                                   WHERE key = ANY (addressed)))))
        ORDER BY key + 0
        FOR UPDATE);
    PERFORM FROM orders
    WHERE id = ANY (ARRAY(SELECT id FROM orders WHERE customer_key = ANY (buyers)
                          UNION
                          SELECT order_id FROM unnest(received)))
    ORDER BY id::text
    FOR NO KEY UPDATE;

    forgotten := ARRAY(
        SELECT unnest(array_agg(DISTINCT c.key))
        FROM customers c
        LEFT JOIN orders o ON o.customer_key = c.key AND o.customer_key = ANY (buyers)
        WHERE c.key = ANY (buyers) AND c.id <> ''
        GROUP BY c.id, c.is_guest
        HAVING c.id = p_customer_id OR bool_and(lower(o.email) = ANY (spellings)));
    uses := ARRAY(
        SELECT u FROM lane_code_uses u WHERE customer_id = p_customer_id
        UNION
        SELECT u FROM customers c
        JOIN lane_code_uses u ON (u.customer_id, u.is_guest) = (c.id, c.is_guest)
        WHERE c.key = ANY (forgotten));
    entries := entries_to_erase(
        p_customer_id || ARRAY(SELECT id FROM customers WHERE key = ANY (forgotten)), spellings);
    order_ids := ARRAY(
        SELECT id FROM orders
        WHERE customer_key = ANY (buyers)
          AND (customer_key = ANY (forgotten) OR lower(email) = ANY (spellings)
               OR id = p_office_order AND office_payment IS NOT NULL
                  AND num_nonnulls(email, office_name, office_note, names_of(id)) > 0));
    addressed_mails := ARRAY(
        SELECT id FROM mails WHERE order_id = ANY (order_ids) AND transfer_id IS NULL
        UNION
        SELECT m.id FROM unnest(received) t
        JOIN mails m ON m.order_id = t.order_id AND m.transfer_id = t.id
        UNION
        SELECT id FROM mails
        WHERE email IS NOT NULL
          AND address_digest(email) = ANY (ARRAY(SELECT address_digest(unnest(spellings)))));
    mail_ids := ARRAY(
        SELECT id FROM mails
        WHERE id = ANY (addressed_mails) AND status IN ('due', 'parked')
        ORDER BY id::text
        FOR NO KEY UPDATE);

    subjects := ARRAY(
        SELECT unnest(bar_subjects(id, email))
        FROM (SELECT p_customer_id, unnest(coalesce(spellings, '{NULL}'))
              UNION SELECT id, NULL FROM customers WHERE key = ANY (forgotten)
              UNION SELECT NULL, email FROM orders WHERE id = ANY (order_ids)) erased (id, email));
    IF NOT p_waive_limit AND EXISTS (SELECT FROM bars WHERE subject = ANY (subjects)) THEN
        outcome := 'barred';
        RETURN;
    END IF;

    SELECT * INTO outcome, body
    FROM erasure_obstacle(CASE WHEN NOT p_waive_limit THEN forgotten END, order_ids, mail_ids);
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    outcome := 'erased';
    body := json_build_object(
        'dryRun', p_dry_run,
        'customers', (SELECT count(*)
                      FROM (SELECT id, is_guest FROM customers WHERE key = ANY (forgotten)
                            UNION
                            SELECT customer_id, is_guest FROM unnest(listed)
                            UNION
                            SELECT customer_id, is_guest FROM unnest(entries)
                            UNION
                            SELECT customer_id, is_guest FROM unnest(uses)) people),
        'orders', (SELECT count(*)
                   FROM (SELECT unnest(order_ids) UNION SELECT order_id FROM unnest(received)) o),
        'mailsDropped', cardinality(mail_ids),
        'keptCustomerIds', ARRAY(
            SELECT DISTINCT (SELECT id FROM customers WHERE key = o.customer_key)
            FROM orders o
            WHERE o.id = ANY (order_ids) AND o.customer_key <> ALL (forgotten)
              AND o.office_payment IS NULL
            ORDER BY 1));
    PERFORM wait_for_standby(); -- a repeat finds nothing to write
    IF p_dry_run THEN
        RETURN;
    END IF;

    PERFORM erase_entries(entries);
    PERFORM forget_reminders(spellings || ARRAY(SELECT lower(email) FROM orders
                                                WHERE id = ANY (order_ids)));
    PERFORM erase_requests(listed, p_customer_id, spellings);
    UPDATE mails SET status = 'dropped', sender = NULL WHERE id = ANY (mail_ids);
    UPDATE mails SET email = NULL WHERE id = ANY (addressed_mails) AND email IS NOT NULL;
    DELETE FROM parked WHERE mail_id = ANY (mail_ids);

    -- The log may name an address that no order has any more, and so may this erasure's own reason.
    PERFORM record_action('customer.erase', NULL, NULL, NULL,
                          body::jsonb - 'dryRun' - 'keptCustomerIds'
                              || jsonb_build_object('waiveLimit', p_waive_limit))
    WHERE forgotten <> '{}' OR order_ids <> '{}' OR uses <> '{}' OR received <> '{}' OR listed <> '{}'
       OR entries <> '{}'
       OR EXISTS (SELECT FROM bars WHERE subject = ANY (subjects))
       OR EXISTS (SELECT FROM actions
                  WHERE ARRAY[lower(before ->> 'email'), lower(after ->> 'email')] && spellings);
    PERFORM erase_bars(subjects);
    PERFORM erase_from_actions(order_ids, spellings, p_customer_id || ARRAY(
        SELECT id FROM customers WHERE key = ANY (forgotten)));
    IF entries = '{}' AND forgotten = '{}' AND order_ids = '{}' AND uses = '{}' AND received = '{}' AND listed = '{}' THEN
        RETURN;
    END IF;
    PERFORM erase_friend(ARRAY(SELECT id FROM unnest(received)), p_request_id);

    erased_values := ARRAY(SELECT id FROM customers WHERE key = ANY (forgotten));
    erased_values := erased_values || ARRAY(
        SELECT unnest(ARRAY[email, idempotency_key, request_digest::text])
        FROM orders
        WHERE id = ANY (order_ids));

    -- Each of a customer's rows gets a name of its own, so that nothing links them.
    UPDATE customers SET id = 'erased-' || gen_random_uuid() WHERE key = ANY (forgotten);
    UPDATE lane_code_uses SET customer_id = NULL
    WHERE (code_key, nth) IN (SELECT code_key, nth FROM unnest(uses));
    -- Whoever guesses the id or the address could confirm it by these digests.
    UPDATE orders
    SET email = NULL, office_name = NULL, office_note = NULL,
        idempotency_key = NULL, request_digest = NULL
    WHERE id = ANY (order_ids);
    UPDATE exchanges SET idempotency_key = NULL WHERE order_id = ANY (order_ids);
    PERFORM erase_names(order_id, NULL) FROM unnest(order_ids) order_id;
    UPDATE refunds SET note = NULL WHERE order_id = ANY (order_ids::text[]) AND note IS NOT NULL;
    PERFORM purge_statistics(erased_values);

    INSERT INTO erasures (request_id, customers, orders, limit_waived)
    VALUES (p_request_id, (body ->> 'customers')::integer, (body ->> 'orders')::integer,
            p_waive_limit);
END
$$;
