-- Background work, for db/batches.c. It withdraws one offer that has lost a returned ticket. If there
-- is none, it gives some orders' unsold returns back to their fans. Returns null if it was idle.
--
-- Nothing relies on its being prompt: lending and selling each ask returns_end() themselves.
CREATE OR REPLACE FUNCTION close_returns(p_request_id text)
RETURNS integer
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    batch_size constant integer := 50;
    the_id uuid;
    the_order orders;
    event events;
    ends_at timestamptz;
    unsold uuid[];
BEGIN
    IF EXISTS (SELECT FROM database_refusal() WHERE refusal IS NOT NULL) THEN
        RETURN NULL;
    END IF;

    FOR the_id IN
        SELECT offer_id FROM returns WHERE offer_id IS NOT NULL AND state IN ('unsold', 'ended')
        LIMIT batch_size
    LOOP
        PERFORM FROM customers WHERE key = (SELECT customer_key FROM orders WHERE id = the_id)
        FOR NO KEY UPDATE SKIP LOCKED;
        CONTINUE WHEN NOT FOUND AND EXISTS (SELECT FROM orders WHERE id = the_id);

        SELECT * INTO the_order FROM orders WHERE id = the_id FOR NO KEY UPDATE;
        UPDATE returns SET offer_id = NULL WHERE offer_id = the_id AND state IN ('unsold', 'ended');
        IF FOUND AND order_status(the_order.status, the_order.expires_at, clock_timestamp()) = 'PENDING' THEN
            PERFORM withdraw_offer(the_order);
        END IF;
        RETURN 1;
    END LOOP;

    FOR the_order IN
        SELECT * FROM orders
        WHERE id = ANY (ARRAY(SELECT order_id FROM returns
                              WHERE state = 'open' AND due_at <= statement_timestamp()
                              ORDER BY due_at LIMIT batch_size))
        FOR NO KEY UPDATE SKIP LOCKED
    LOOP
        SELECT * INTO STRICT event FROM events WHERE key = the_order.event_key;
        ends_at := returns_end(event, the_order.pool_key);
        WITH reviewed AS (
            UPDATE returns
            SET due_at = least(ends_at, now() + interval '1 hour'),
                state = CASE WHEN ends_at > clock_timestamp() THEN 'open'
                             WHEN cancellation_of(event.key, the_order.pool_key) IS NULL THEN 'unsold'
                             ELSE 'ended' END
            WHERE order_id = the_order.id AND state = 'open'
            RETURNING order_id, line, state
        )
        SELECT array_agg(id ORDER BY line) INTO unsold
        FROM reviewed JOIN tickets USING (order_id, line)
        WHERE state = 'unsold' AND status = 'valid';
        CONTINUE WHEN unsold IS NULL;

        INSERT INTO mails (order_id, kind, about, request_id)
        SELECT the_order.id, 'unsold', gen_random_uuid(), p_request_id
        WHERE is_real(event) AND the_order.email IS NOT NULL;
        PERFORM publish_change('returnEnded', event.key, the_order.id,
                               jsonb_build_object('ticketIds', unsold), p_request_id);
    END LOOP;
    RETURN CASE WHEN FOUND THEN 10 END;
END
$$;
