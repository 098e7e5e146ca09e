-- The oldest messages that the relay does not have in flight, if this connection leads or can take
-- the lead. There is always a row, to say which: its `id` is null if it carries no message.
--
-- The lock is tried with every batch, so a relay that has reconnected cannot believe that it still
-- leads. Each batch starts from the lowest id, since ids do not commit in order.
--
-- A rehearsal's messages get their mark here, where all of them pass. The operator's consumer pays
-- out on `refund-requested`, so those stay here while the database is in doubt.
CREATE OR REPLACE FUNCTION outbox_take(p_in_flight bigint[], batch_size integer, missing_topic text)
RETURNS TABLE (
    leads      boolean,
    id         bigint,
    message_id uuid,
    topic      text,
    order_id   text,
    payload    json,
    request_id text,
    created_ms bigint
)
LANGUAGE plpgsql
-- The table's statistics mostly say "empty", and a plan made for that would sort a whole backlog.
SET enable_seqscan = off
SET enable_sort = off
AS $$
BEGIN
    leads := pg_try_advisory_lock(7002, 0);

    IF leads THEN
        -- A frozen leader stops asking, or stops reading a batch. Either ends its session.
        PERFORM set_config('idle_session_timeout', '5s', false);
        PERFORM set_config('tcp_user_timeout', '5s', false);

        RETURN QUERY
        WITH rehearsals AS MATERIALIZED (
            SELECT array_agg(e.id) AS ids FROM events e WHERE NOT is_real(e)
        )
        SELECT true, o.id, o.message_id, o.topic, o.order_id,
               CASE WHEN (SELECT ids IS NULL FROM rehearsals) THEN o.payload -- spares the parsing
                    WHEN o.payload ->> 'eventId' IN (SELECT unnest(ids) FROM rehearsals)
                        THEN (o.payload::jsonb || '{"rehearsal": true}')::json
                    ELSE o.payload
               END,
               o.request_id, floor(extract(epoch FROM o.created_at) * 1000)::bigint
        FROM outbox o
        WHERE o.id NOT IN (SELECT unnest(p_in_flight))
          AND o.topic IS DISTINCT FROM missing_topic
          AND (o.topic <> 'refund-requested' OR NOT EXISTS (SELECT FROM database_refusal()))
        ORDER BY o.id
        LIMIT batch_size;

        IF FOUND THEN
            PERFORM wait_for_standby(); -- Kafka must not hear of a sale that a failover can undo
            RETURN;
        END IF;
    END IF;

    RETURN NEXT;
END
$$;
