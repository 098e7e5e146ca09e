-- Issues the box office's orders, all or none: one order, or a guest list. Each is a document for
-- hold(), whose `office` has what only staff can ask for.
--
-- All of an event's box-office orders belong to the customer whose id is empty, which no JWT or
-- token can name. Locking that row makes the box office issue one list at a time. Each night of a
-- tour has its own.
--
-- An invoice stays PENDING until it is due, when the sweeper ends it like any hold. Its places are
-- marked as sold meanwhile, so that no fan waits for them to come back. A place that was blocked
-- stays so underneath, and is off sale again as soon as its order lets go of it.
--
-- A list takes its places in its own order, which is not the lock order. So it waits for no lock as
-- long as it takes PostgreSQL to look for a deadlock: it gives everything back, and asks for another
-- call. A fan's transaction is thus never the one that fails.
--
-- outcome: issued (body: guest_json() of each order, or with no `line`s the one order), refused
-- (body: the `line`, `outcome` and `particulars` of each refusal), no_event, event_cancelled, draft, a
-- refusal of database_refusal(), or try_again.
CREATE OR REPLACE FUNCTION issue_orders(
    p_event_id text, p_orders jsonb, p_dry_run boolean, p_request_id text,
    OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan
SET lock_timeout = '250ms'
AS $$
DECLARE
    event events;
    asked jsonb;
    office jsonb;
    held record;
    the_order orders;
    due_at timestamptz;
    refusals json[] := '{}';
    order_ids uuid[] := '{}'; -- as p_orders has them
    new_ids uuid[] := '{}';
BEGIN
    PERFORM pg_advisory_xact_lock_shared(7003, hashtext(p_event_id));
    SELECT * INTO event FROM events WHERE id = p_event_id;
    outcome := CASE
        WHEN event.key IS NULL OR is_being_deleted(event) THEN 'no_event'
        WHEN event.cancelled_by IS NOT NULL THEN 'event_cancelled'
        WHEN event.settings @> '{"published": false}' THEN 'draft'
        ELSE (SELECT refusal FROM database_refusal())
    END;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    -- Named seats go first, or best available could take one that a later line names.
    FOR asked IN
        SELECT value || jsonb_build_object('nth', ordinality)
        FROM jsonb_array_elements(p_orders) WITH ORDINALITY
        ORDER BY NOT value ? 'seats', ordinality
    LOOP
        office := asked -> 'office';
        FOR attempt IN 1..4 LOOP
            held := hold(asked || jsonb_build_object('wait', attempt > 1, 'swept', true));
            EXIT WHEN held.outcome <> 'try_again';
        END LOOP;
        IF held.outcome IN ('try_again', 'sweep_first') THEN
            outcome := 'try_again'; -- by when the sweeper will have come
            RAISE USING ERRCODE = 'OS020';
        END IF;

        IF held.outcome IN ('created', 'repeated') THEN
            SELECT * INTO STRICT the_order
            FROM orders
            WHERE id = (held.body::json ->> 'orderId')::uuid;
            order_ids[(asked -> 'nth')::integer] := the_order.id;
            CONTINUE WHEN held.outcome = 'repeated';

            -- The others are paid below. They need only outlast this call, whatever `holdSeconds` is.
            due_at := CASE office ->> 'payment'
                WHEN 'invoice' THEN invoice_due_at(the_order, (office ->> 'dueAt')::bigint)
                ELSE clock_timestamp() + interval '5 minutes'
            END;
            IF due_at IS NOT NULL THEN
                UPDATE orders
                SET office_payment = office ->> 'payment', office_name = office ->> 'name',
                    office_note = office ->> 'note', office_reference = office ->> 'reference',
                    expires_at = due_at
                WHERE id = the_order.id;
                UPDATE places
                SET held_until = 'infinity'
                WHERE key = ANY (ARRAY(SELECT place_key FROM order_lines
                                       WHERE order_id = the_order.id));
                INSERT INTO ticket_names (order_id, line, name)
                SELECT order_id, line, office ->> 'name'
                FROM order_lines
                WHERE order_id = the_order.id AND office ->> 'name' IS NOT NULL
                  AND event.settings @> '{"names": {"required": true}}';
                new_ids := new_ids || the_order.id;
                CONTINUE;
            END IF;
            held.outcome := 'wrong_due_date';
            held.body := NULL;
        END IF;
        refusals := refusals || json_build_object('line', asked -> 'line', 'outcome', held.outcome,
                                                  'particulars', held.body);
    END LOOP;

    IF cardinality(refusals) > 0 THEN
        outcome := 'refused';
        body := to_json(refusals);
        RAISE USING ERRCODE = 'OS020';
    END IF;

    -- A dry run stops short of this, so that it uses up no receipt's number.
    FOR the_order IN SELECT * FROM orders WHERE id = ANY (new_ids) AND NOT p_dry_run LOOP
        IF the_order.office_payment <> 'invoice' THEN
            PERFORM take_office_payment(the_order, p_event_id, p_request_id);
        END IF;
        PERFORM record_action(
            CASE WHEN p_orders -> 0 ? 'line' THEN 'order.issueToGuest' ELSE 'order.issue' END,
            p_event_id, the_order.id, NULL, jsonb_strip_nulls(jsonb_build_object(
                'payment', the_order.office_payment, 'quantity', the_order.quantity,
                'total', the_order.total, 'reference', the_order.office_reference,
                'passWaitlist', nullif(p_orders #> '{0,office,passWaitlist}', 'false'),
                'dueAt', CASE the_order.office_payment WHEN 'invoice'
                              THEN rfc3339(the_order.expires_at) END)));
    END LOOP;

    outcome := 'issued';
    IF p_orders -> 0 ? 'line' THEN
        body := to_json(ARRAY(
            SELECT (SELECT guest_json(o, (listed -> 'line')::integer, id <> ALL (new_ids), p_dry_run)
                    FROM orders o
                    WHERE id = order_ids[nth])
            FROM jsonb_array_elements(p_orders) WITH ORDINALITY list (listed, nth)
            ORDER BY nth));
    ELSE
        SELECT order_staff_view(o) INTO body FROM orders o WHERE id = order_ids[1];
    END IF;
    IF p_dry_run THEN
        RAISE USING ERRCODE = 'OS020';
    END IF;
EXCEPTION
    WHEN SQLSTATE 'OS020' THEN -- it only undoes the work, and the variables keep their values
        NULL;
    WHEN lock_not_available OR deadlock_detected THEN
        outcome := 'try_again';
END
$$;
