-- A change and its progress, for staff.
CREATE OR REPLACE FUNCTION change_json(change changes)
RETURNS json
LANGUAGE sql STABLE AS $$
    SELECT (change.details || jsonb_build_object(
        'changeId', change.id,
        'kind', change.kind,
        'day', CASE WHEN length(change.scope) = 10 THEN change.scope END,
        'slot', CASE WHEN length(change.scope) > 10 THEN change.scope END,
        'message', change.message,
        'state', CASE WHEN change.finished_at IS NULL THEN 'running' ELSE 'done' END,
        'orders', change.orders,
        'ordersDone', change.orders_done,
        'failures', ARRAY(SELECT jsonb_build_object('orderId', order_id, 'error', last_error)
                          FROM change_orders
                          WHERE change_id = change.id AND attempts > 0
                          ORDER BY order_id
                          LIMIT 20),
        'createdAt', rfc3339(change.created_at),
        'finishedAt', rfc3339(change.finished_at)) || coalesce(payouts, '{}'))::json
    FROM (SELECT (SELECT jsonb_build_object('refundsDue', count(*), 'amountDue', coalesce(sum(amount), 0))
                  FROM refunds
                  WHERE change_id = change.id AND settled_at IS NULL
                  HAVING change.kind = 'cancel')) due (payouts)
$$;
