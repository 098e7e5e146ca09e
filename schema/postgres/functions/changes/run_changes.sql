-- Does the next batch of the change that has waited longest, for db/batches.c.
--
-- A batch is one transaction, which does its orders and strikes them off the list together. So each
-- is done once, whatever is killed, and the locks are all the lease that it needs. An order that
-- fails is undone alone, and tried again later, while the others go on.
--
-- Each kind has a function of (change, order), which finds the customer and the order locked. The
-- order may have changed since it was listed.
CREATE OR REPLACE FUNCTION run_changes(p_request_id text, OUT rest_ms integer, OUT failure text)
LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    batch_size constant integer := 25; -- PostgreSQL slows down past 64 subtransactions
    change changes;
    batch uuid[];
    buyers bigint[];
    the_id uuid;
    the_order orders;
    done integer := 0;
    next_at timestamptz;
BEGIN
    IF NOT EXISTS (SELECT FROM changes WHERE finished_at IS NULL AND due_at <= clock_timestamp())
            OR EXISTS (SELECT FROM database_refusal() WHERE refusal IS NOT NULL) THEN
        RETURN;
    END IF;
    PERFORM FROM batch_pace WHERE rest_until <= clock_timestamp() FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    SELECT * INTO change
    FROM changes
    WHERE finished_at IS NULL
    ORDER BY due_at
    LIMIT 1
    FOR NO KEY UPDATE;

    batch := ARRAY(SELECT order_id FROM change_orders
                   WHERE change_id = change.id AND retry_at <= statement_timestamp()
                   ORDER BY order_id
                   LIMIT batch_size);
    -- All customers come first, as the lock order asks. A busy one is left for the next batch.
    buyers := ARRAY(SELECT key FROM customers
                    WHERE key = ANY (ARRAY(SELECT customer_key FROM orders WHERE id = ANY (batch)))
                    FOR NO KEY UPDATE SKIP LOCKED);

    FOREACH the_id IN ARRAY batch LOOP
        CONTINUE WHEN (SELECT customer_key <> ALL (buyers) FROM orders WHERE id = the_id);
        BEGIN
            SELECT * INTO the_order FROM orders WHERE id = the_id FOR NO KEY UPDATE;
            IF NOT FOUND THEN
                NULL; -- its event is being deleted
            ELSIF change.kind = 'cancel' THEN
                PERFORM cancel_order(change, the_order, p_request_id);
            ELSIF change.kind = 'postpone' THEN
                PERFORM postpone_order(change, the_order, p_request_id);
            ELSE
                PERFORM announce_order(change, the_order, p_request_id);
            END IF;
            DELETE FROM change_orders WHERE change_id = change.id AND order_id = the_id;
            done := done + 1;
        EXCEPTION WHEN OTHERS THEN
            failure := format('order %s: %s', the_id, SQLERRM);
            UPDATE change_orders
            SET attempts = attempts + 1, last_error = SQLERRM,
                retry_at = clock_timestamp() + make_interval(secs => 2 ^ least(attempts, 8))
            WHERE change_id = change.id AND order_id = the_id;
        END;
    END LOOP;

    -- After a full batch there is more to do at once, and no need to read the whole list.
    next_at := CASE WHEN cardinality(batch) = batch_size THEN '-infinity'
                    ELSE (SELECT min(retry_at) FROM change_orders WHERE change_id = change.id) END;
    UPDATE changes
    SET orders_done = orders_done + done,
        due_at = greatest(next_at, clock_timestamp()),
        finished_at = CASE WHEN next_at IS NULL THEN clock_timestamp() END
    WHERE id = change.id;
    rest_ms := rest_after_batch();
END
$$;
