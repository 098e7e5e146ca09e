-- Bars a customer, an address or both from an event, a tour or (if `p_line_id` is null) everything,
-- and ends their orders there: see end_barred_order(). A repeat changes nothing.
--
-- Whatever could give them an order holds a shared lock on its bar_subjects(), and this takes the
-- same locks alone. So a racing hold is either found here or refused, and no other buyer waits.
--
-- It bars only what it is given. Anyone can type any address into an order, so the addresses on a
-- customer's orders are reported, and left to staff to judge.
--
-- A dry run does all of it and then rolls back, so that its sums are those of the real thing.
--
-- Each row but the last tells the gate of one order. The last has the outcome: barred (body: the
-- report), no_line, needs_line, or unknown_order.
CREATE OR REPLACE FUNCTION bar(
    p_customer_id text, p_email text, p_line_id text, p_pay_out boolean, p_keeps_given boolean,
    p_kept_orders uuid[], p_dry_run boolean, p_request_id text)
RETURNS TABLE (outcome text, body json, event_id text, tour_id text, customer_id text,
               customer_is_guest boolean, claimant text, places_owned integer, freed_seats json)
LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
SET jit = off
AS $$
DECLARE
    most_listed constant integer := 1000;
    address constant text := split_part(p_email, E'\t', 1);
    subjects constant text[] := bar_subjects(p_customer_id, address);
    mailboxes constant text[] := ARRAY(SELECT mailbox(unnest(email_spellings(p_email))));
    scope constant integer := CASE WHEN p_line_id IS NULL THEN 0 ELSE (
        SELECT key FROM lines WHERE id = p_line_id AND kind <> 'site' AND NOT is_deleting) END;
    event_keys constant integer[] := ARRAY(SELECT key FROM events WHERE scope IN (0, key, tour_key));
    order_ids uuid[];
    the_order orders;
    ended record;
    reports jsonb[] := '{}';
    added bars[];
BEGIN
    IF scope IS NULL OR NOT may_work_on(coalesce(p_line_id, '')) THEN
        outcome := CASE WHEN p_line_id IS NULL THEN 'needs_line' ELSE 'no_line' END;
        RETURN NEXT;
        RETURN;
    END IF;
    PERFORM pg_advisory_xact_lock(7020, hashtext(unnest(subjects)));

    -- No index knows an address's variants, and one would slow every purchase. So this reads all
    -- the orders in scope, before it locks anything that others want.
    order_ids := ARRAY(
        SELECT o.id FROM customers c JOIN orders o ON o.customer_key = c.key
        WHERE c.id = p_customer_id AND event_key = ANY (event_keys) AND exchange_of IS NULL
        UNION
        SELECT id FROM orders
        WHERE p_email IS NOT NULL AND event_key = ANY (event_keys) AND exchange_of IS NULL
          AND mailbox(email) = ANY (mailboxes));

    -- A slip in this list would void the very order that was to be spared.
    IF NOT p_kept_orders <@ order_ids THEN
        outcome := 'unknown_order';
        RETURN NEXT;
        RETURN;
    END IF;
    order_ids := ARRAY(SELECT unnest(order_ids) EXCEPT SELECT unnest(p_kept_orders));

    BEGIN
        PERFORM FROM customers
        WHERE key = ANY (ARRAY(SELECT customer_key FROM orders WHERE id = ANY (order_ids)))
        ORDER BY key
        FOR NO KEY UPDATE;
        PERFORM FROM orders WHERE id = ANY (order_ids) ORDER BY id FOR NO KEY UPDATE;
        PERFORM FROM places
        WHERE key = ANY (ARRAY(SELECT place_key FROM order_lines WHERE order_id = ANY (order_ids)))
          AND order_id = ANY (order_ids)
        ORDER BY key
        FOR NO KEY UPDATE;

        FOR the_order IN SELECT * FROM orders WHERE id = ANY (order_ids) ORDER BY serial LOOP
            ended := end_barred_order(the_order.id, p_pay_out, p_keeps_given, p_request_id);
            CONTINUE WHEN ended.report IS NULL;
            reports := reports || ended.report;
            IF NOT p_dry_run THEN
                RETURN QUERY
                SELECT NULL, NULL::json, e.id, tour_of(e.key), c.id COLLATE "default", c.is_guest,
                       coalesce(the_order.idempotency_key, the_order.id::text) COLLATE "default",
                       ended.places_owned, ended.freed_seats
                FROM events e, customers c
                WHERE e.key = the_order.event_key AND c.key = the_order.customer_key;
            END IF;
        END LOOP;

        WITH inserted AS (
            INSERT INTO bars (subject, line_key, customer_id, email, reason, staff_name)
            SELECT subject, scope, who.customer_id, who.email,
                   acting_staff() ->> 'reason', acting_staff() ->> 'name'
            FROM (VALUES (subjects[1], p_customer_id, NULL),
                         (subjects[2], NULL, address)) who (subject, customer_id, email)
            WHERE subject IS NOT NULL
            ON CONFLICT DO NOTHING
            RETURNING bars
        )
        SELECT ARRAY(SELECT bars FROM inserted) INTO added;
        PERFORM record_action('customer.bar', p_line_id, NULL, NULL, jsonb_strip_nulls(
                    jsonb_build_object('customerId', it.customer_id, 'email', it.email)))
        FROM unnest(added) it;

        IF p_dry_run THEN
            RAISE 'a dry run' USING ERRCODE = 'OS002';
        END IF;
    EXCEPTION WHEN SQLSTATE 'OS002' THEN
        NULL; -- the variables keep their values
    END;
    PERFORM wait_for_standby(); -- a repeat finds nothing to write

    outcome := 'barred';
    SELECT json_build_object(
        'dryRun', p_dry_run,
        'barsAdded', cardinality(added),
        'orders', reports[:most_listed],
        'orderCount', count(*),
        'tickets', coalesce(sum((it ->> 'tickets')::integer), 0),
        'givenTickets', coalesce(sum((it ->> 'givenTickets')::integer), 0),
        'heldPlaces', coalesce(sum((it ->> 'heldPlaces')::integer), 0),
        'refunds', ARRAY(SELECT json_build_object('currency', one ->> 'currency',
                                                  'amount', sum((one ->> 'refund')::bigint))
                         FROM unnest(reports) one
                         WHERE (one ->> 'refund')::bigint > 0
                         GROUP BY one ->> 'currency'
                         ORDER BY one ->> 'currency'))
    INTO body
    FROM unnest(reports) it;
    RETURN NEXT;
END
$$;
