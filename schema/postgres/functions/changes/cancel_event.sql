-- Cancels an event, a day or a slot. This transaction stops the sale, ends the holds and shuts the
-- door. The refunds follow in batches: see cancel_order().
--
-- No order escapes. The lock 7003 waits for the holds in flight, and the customers' locks wait for
-- the payments. So each order is either paid by now, and listed, or can never be paid: it has ended,
-- and regain_places() finds the sale closed.
--
-- outcome: previewed or started (body: the preview or the change), already_cancelled, amount_changed
-- (body: the amount), or one of check_change().
CREATE OR REPLACE FUNCTION cancel_event(
    p_event_id text, p jsonb, p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan
SET jit = off
AS $$
DECLARE
    is_dry_run constant boolean := p -> 'dryRun';
    scope constant text := p ->> 'scope';
    event events;
    slot_keys integer[];
    preview jsonb;
    unpaid uuid[];
    change changes;
BEGIN
    event := CASE WHEN is_dry_run THEN (SELECT events FROM events WHERE id = p_event_id)
                  ELSE lock_stock(p_event_id) END;
    SELECT * INTO outcome, body FROM check_change(event, 'cancel', p);
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    slot_keys := ARRAY(SELECT key FROM pools
                       WHERE event_key = event.key AND is_slot AND cancelled_by IS NULL
                         AND coalesce(starts_with(name, scope), last_entry_at > statement_timestamp()));
    IF (CASE WHEN scope IS NULL THEN event.cancelled_by IS NOT NULL ELSE slot_keys = '{}' END) THEN
        outcome := 'already_cancelled';
        RETURN;
    END IF;

    -- This is the slow part, so it comes before any lock that a buyer needs.
    preview := preview_cancellation(event, scope, (p -> 'refundUsed')::boolean);
    IF is_dry_run THEN
        SELECT 'previewed', preview INTO outcome, body;
        RETURN;
    ELSIF preview -> 'amount' > p -> 'maxAmount' THEN
        SELECT 'amount_changed', preview -> 'amount' INTO outcome, body;
        RETURN;
    END IF;

    PERFORM pg_advisory_xact_lock(7003, hashtext(p_event_id));
    -- A hold that has just lapsed can still be paid, and so can a move away from a cancelled slot.
    WITH reached AS (SELECT id, status, expires_at FROM orders_in_scope(event.key, scope))
    SELECT array_agg(id) INTO unpaid
    FROM (SELECT id FROM reached
          WHERE status = 'PENDING'
             OR (status = 'EXPIRED' AND expires_at > statement_timestamp() - interval '10 minutes')
          UNION
          SELECT id FROM exchanges WHERE made_at IS NULL AND order_id IN (SELECT id FROM reached)) payable;
    PERFORM FROM customers
    WHERE key = ANY (ARRAY(SELECT customer_key FROM orders WHERE id = ANY (unpaid)))
    ORDER BY key
    FOR NO KEY UPDATE;
    unpaid := ARRAY(SELECT id FROM orders WHERE id = ANY (unpaid) AND status = 'PENDING'
                    ORDER BY id FOR NO KEY UPDATE);

    change := start_change(event, 'cancel', p, jsonb_build_object(
        'amount', preview -> 'amount', 'currency', event.currency, 'refundUsed', p -> 'refundUsed'));
    UPDATE pools SET closed = true, cancelled_by = change.id WHERE key = ANY (slot_keys);
    PERFORM end_hold(orders) FROM orders WHERE id = ANY (unpaid);
    INSERT INTO mails (order_id, kind, about, request_id)
    SELECT id, 'cancelled', change.id, p_request_id
    FROM orders
    WHERE id = ANY (unpaid) AND office_payment = 'invoice' AND email IS NOT NULL AND is_real(event);

    IF scope IS NULL THEN
        UPDATE events
        SET cancelled_by = change.id, closes_at = least(closes_at, statement_timestamp()),
            version = version + 1
        WHERE key = event.key;
    END IF;
    PERFORM stock_changed(event.key);

    outcome := 'started';
    body := change_json(change);
    PERFORM publish_change('cancelled', event.key, NULL,
                           jsonb_build_object('day', body -> 'day', 'slot', body -> 'slot'),
                           p_request_id);
    PERFORM record_action(
        CASE WHEN scope IS NULL THEN 'event.cancel' ELSE 'slots.cancel' END, p_event_id, NULL, NULL,
        jsonb_strip_nulls(jsonb_build_object(
            'about', CASE WHEN scope IS NOT NULL THEN jsonb_build_object('slots', ARRAY(
                         SELECT name FROM pools WHERE key = ANY (slot_keys) ORDER BY name)) END,
            'quantity', preview -> 'tickets', 'amount', preview -> 'amount')),
        left(in_language(change.message, 'en'), 200));
END
$$;
