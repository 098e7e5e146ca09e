-- Moves an order to another slot or, if that costs more, makes the pending order for the difference,
-- which pay_exchange() completes. That order's quantity is 0, so it is outside the purchase limit.
--
-- `p` has slot, dryRun, expectedDifference, idempotencyKey, a new exchangeId, and either byStaff and
-- passWaitlist, or perhaps a running turn's turnLine and turnNumber.
--
-- outcome: exchanged (body: the order), pending (body: the order for the difference), quoted, or a
-- refusal that exchanges.c words. As in hold(), try_again and sweep_first ask for another call.
CREATE OR REPLACE FUNCTION exchange(
    p_order_id uuid, p_customer_id text, p_is_guest boolean, p_order_key text, p jsonb,
    p_request_id text,
    OUT outcome text, OUT body text, OUT event_id text, OUT language text)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    by_staff constant boolean := p @> '{"byStaff": true}';
    is_quote constant boolean := p @> '{"dryRun": true}';
    key_digest constant text := encode(sha256(convert_to(p ->> 'idempotencyKey', 'UTF8')), 'hex');
    the_order orders;
    owner customers;
    event events;
    slot pools;
    change exchanges;
    barred boolean;
    moving order_lines[];
    choice choice;
    priced record;
    at timestamptz;
    expiry timestamptz;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id;
    SELECT * INTO owner FROM customers WHERE key = the_order.customer_key;

    -- A stranger takes no lock. The key is checked again under them, since it may have just changed.
    IF NOT is_quote
            AND (by_staff OR may_see_order(the_order, owner, p_customer_id, p_is_guest, p_order_key)) THEN
        barred := NOT by_staff AND is_barred(the_order.event_key, owner.id, the_order.email);
        -- The new places are locked before the old, whatever their keys. So this keeps out the
        -- operator's changes, which lock both, and with them a cancellation.
        PERFORM pg_advisory_xact_lock_shared(7005, hashtext(id)) FROM events WHERE key = the_order.event_key;
        PERFORM FROM customers WHERE key = owner.key FOR NO KEY UPDATE;
        SELECT * INTO the_order FROM orders WHERE id = p_order_id FOR NO KEY UPDATE;
        -- This settles a race with the door: a ticket is used or exchanged, never both.
        PERFORM FROM tickets WHERE order_id = p_order_id AND status = 'valid' ORDER BY line FOR NO KEY UPDATE;
    END IF;
    IF the_order.id IS NULL OR NOT (
            CASE WHEN by_staff THEN may_work_on_order(p_order_id)
                 ELSE may_see_order(the_order, owner, p_customer_id, p_is_guest, p_order_key) END) THEN
        outcome := 'no_order';
        RETURN;
    END IF;
    SELECT * INTO STRICT event FROM events WHERE key = the_order.event_key;
    SELECT * INTO slot FROM pools WHERE event_key = event.key AND is_slot AND name = p ->> 'slot';
    event_id := event.id;
    language := the_order.language;
    at := clock_timestamp();

    -- A repeat is known by its key, or else by asking for what is so already.
    SELECT * INTO change
    FROM exchanges x
    WHERE order_id = p_order_id AND NOT is_quote
      AND (idempotency_key = key_digest
           OR NOT by_staff AND EXISTS (
                  SELECT FROM orders o
                  WHERE o.id = x.id AND pool_key = slot.key
                    AND order_status(status, expires_at, at) = 'PENDING'
                    AND at < pay_by(created_at, expires_at, total)
                    AND total = coalesce((p ->> 'expectedDifference')::bigint, total)
                    AND lines_before = movable_lines(p_order_id)))
    ORDER BY idempotency_key = key_digest DESC NULLS LAST;
    IF change.lines_after #>> '{0,slot}' <> p ->> 'slot' THEN
        outcome := 'idempotency_key_reused';
        RETURN;
    END IF;

    IF change.id IS NOT NULL OR (the_order.status = 'PAID' AND the_order.pool_key = slot.key) THEN
        IF is_quote THEN
            outcome := 'same_slot';
            RETURN;
        END IF;
        PERFORM wait_for_standby();
    ELSE
        outcome := coalesce(exchange_obstacle(the_order, by_staff),
                            CASE WHEN slot.key IS NULL THEN 'unknown_slot'
                                 WHEN cancellation_of(event.key, slot.key) IS NOT NULL THEN 'event_cancelled'
                                 WHEN barred THEN 'barred'
                            END,
                            (SELECT refusal FROM database_refusal()));
        IF by_staff THEN
            slot.sales_end_at := greatest(slot.sales_end_at, slot.last_entry_at);
        ELSIF outcome IS NULL THEN
            SELECT * INTO outcome, body FROM buyer_obstacle(the_order, event, p, at);
        END IF;
        IF outcome IS NOT NULL THEN
            RETURN;
        END IF;

        change.lines_before := movable_lines(p_order_id);
        moving := ARRAY(SELECT l FROM jsonb_populate_recordset(NULL::order_lines, change.lines_before) l);
        IF is_quote THEN
            choice.pool := slot;
            choice.refusal := CASE WHEN NOT pool_is_open(slot, at) THEN 'slot_not_on_sale' END;
        ELSIF next_lapse(event.key, at) <= at AND NOT p ? 'swept' THEN
            choice.refusal := 'sweep_first';
        ELSE
            choice := choose_in_slot(slot, cardinality(moving), p ? 'wait');
            IF choice.refusal IS NULL AND NOT p @> '{"passWaitlist": true}'
                    AND list_wants(event.key, slot.key, choice.place_keys) THEN
                choice.refusal := CASE WHEN by_staff THEN 'waiting_list_for_staff' ELSE 'waiting_list' END;
            END IF;
        END IF;
        IF choice.refusal IS NOT NULL THEN
            outcome := choice.refusal;
            RETURN;
        END IF;

        priced := price_exchange(the_order, event.pricing, moving, choice, by_staff);
        change.difference := (SELECT sum(price) FROM unnest(priced.lines))
                             - (SELECT sum(price) FROM unnest(moving));
        IF priced.refusal IS NOT NULL THEN
            outcome := priced.refusal;
            body := priced.particulars;
            RETURN;
        ELSIF change.difference <> (p ->> 'expectedDifference')::bigint THEN
            outcome := 'price_changed';
            body := change.difference;
            RETURN;
        ELSIF is_quote THEN
            outcome := 'quoted';
            body := json_build_object(
                'slot', slot.name, 'difference', change.difference, 'currency', the_order.currency,
                'items', ARRAY(SELECT order_item_of(l, tier_name(event.pricing, tier, the_order.language))
                               FROM unnest(priced.lines) l));
            RETURN;
        END IF;

        PERFORM end_pending_exchanges(p_order_id);
        INSERT INTO exchanges (id, order_id, event_key, idempotency_key, turn_number, lines_before,
                               lines_after, difference)
        VALUES ((p ->> 'exchangeId')::uuid, p_order_id, event.key, key_digest,
                (p ->> 'turnNumber')::bigint, change.lines_before, to_jsonb(priced.lines),
                change.difference)
        RETURNING * INTO change;

        IF change.difference <= 0 THEN
            change := make_exchange(the_order, change, slot.key, NULL, p_request_id);
        ELSE
            at := clock_timestamp();
            expiry := date_trunc('milliseconds', at) + make_interval(secs => event.hold_seconds);
            INSERT INTO orders (id, exchange_of, event_key, customer_key, pool_key, status, quantity,
                                limit_applied, total, currency, tax, order_key, email, language,
                                created_at, expires_at, changed_at)
            VALUES (change.id, p_order_id, event.key, owner.key, slot.key, 'PENDING', 0,
                    the_order.limit_applied, change.difference, the_order.currency, the_order.tax,
                    the_order.order_key, the_order.email, the_order.language, at, expiry, at);
            INSERT INTO order_lines
            SELECT (jsonb_populate_record(l, jsonb_build_object('order_id', change.id))).*
            FROM unnest(priced.lines) l;
            UPDATE places SET order_id = change.id, held_until = expiry WHERE key = ANY (choice.place_keys);
        END IF;
    END IF;

    outcome := CASE WHEN change.id IS NOT NULL AND change.made_at IS NULL THEN 'pending' ELSE 'exchanged' END;
    SELECT CASE WHEN by_staff THEN order_staff_view(o)::text ELSE order_json(o, event.id) END INTO body
    FROM orders o
    WHERE id = CASE outcome WHEN 'pending' THEN change.id ELSE p_order_id END;
END
$$;
