-- Deletes one batch of an event's rows, and says whether there were any. Orders go first: once there
-- are none, nothing can add a payment or a message, or lock a place.
CREATE OR REPLACE FUNCTION clear_event(event events)
RETURNS boolean
LANGUAGE plpgsql
-- The statistics may be from before the event filled the tables.
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    orders_at_once constant integer := 2000;
    rows_at_once constant integer := 20000;
    buyers bigint[];
    order_ids uuid[];
    mail_ids uuid[];
    payment_ids text[];
BEGIN
    IF NOT event.is_deleting THEN
        RAISE EXCEPTION 'event % is not being deleted', event.id;
    END IF;

    -- A customer goes with all their orders, so whoever has locked one still finds the order.
    buyers := ARRAY(SELECT key FROM customers
                    WHERE key = ANY (ARRAY(SELECT customer_key FROM orders
                                           WHERE event_key = event.key LIMIT orders_at_once))
                    ORDER BY key
                    FOR UPDATE);
    IF buyers <> '{}' THEN
        order_ids := ARRAY(SELECT id FROM orders WHERE customer_key = ANY (buyers) FOR UPDATE);
        DELETE FROM parked WHERE order_id = ANY (order_ids);
        DELETE FROM mails WHERE order_id = ANY (order_ids);
        DELETE FROM stripe_sessions WHERE order_id = ANY (order_ids);
        DELETE FROM tickets WHERE order_id = ANY (order_ids);
        DELETE FROM transfers WHERE order_id = ANY (order_ids);
        DELETE FROM order_lines WHERE order_id = ANY (order_ids);
        DELETE FROM orders WHERE id = ANY (order_ids);
        DELETE FROM customers WHERE key = ANY (buyers);
        RETURN true;
    END IF;

    mail_ids := ARRAY(SELECT id FROM mails WHERE event_key = event.key LIMIT rows_at_once FOR UPDATE);
    IF mail_ids <> '{}' THEN
        DELETE FROM parked WHERE mail_id = ANY (mail_ids);
        DELETE FROM mails WHERE id = ANY (mail_ids);
        RETURN true;
    END IF;

    DELETE FROM requests
    WHERE key = ANY (ARRAY(SELECT key FROM requests WHERE line_key = event.key LIMIT rows_at_once));
    IF FOUND THEN
        RETURN true;
    END IF;

    DELETE FROM door_list
    WHERE code_hash = ANY (ARRAY(SELECT code_hash FROM door_list
                                 WHERE event_key = event.key LIMIT rows_at_once));
    IF FOUND THEN
        RETURN true;
    END IF;

    DELETE FROM scans
    WHERE key = ANY (ARRAY(SELECT key FROM scans WHERE event_key = event.key LIMIT rows_at_once));
    IF FOUND THEN
        RETURN true;
    END IF;

    payment_ids := ARRAY(SELECT id FROM payments WHERE event_key = event.key LIMIT rows_at_once);
    IF payment_ids <> '{}' THEN
        DELETE FROM refunds WHERE payment_id = ANY (payment_ids) AND event_key = event.key;
        DELETE FROM payments WHERE id = ANY (payment_ids) AND event_key = event.key;
        RETURN true;
    END IF;

    DELETE FROM reversals WHERE event_key = event.key;

    DELETE FROM places
    WHERE key = ANY (ARRAY(SELECT key FROM places WHERE event_key = event.key AND pool_key IS NULL
                           UNION ALL
                           SELECT places.key FROM pools JOIN places ON pool_key = pools.key
                           WHERE pools.event_key = event.key
                           LIMIT rows_at_once));
    IF FOUND THEN
        RETURN true;
    END IF;

    DELETE FROM customers -- those who were refused every hold
    WHERE key = ANY (ARRAY(SELECT key FROM customers
                           WHERE scope_key = event.key LIMIT rows_at_once));
    IF FOUND THEN
        RETURN true;
    END IF;

    -- Without the event, outbox_take() could not mark these. The relay is deleting the locked ones.
    DELETE FROM outbox
    WHERE id = ANY (ARRAY(SELECT id FROM outbox WHERE payload ->> 'eventId' = event.id
                          LIMIT rows_at_once
                          FOR UPDATE SKIP LOCKED));
    RETURN FOUND;
END
$$;
