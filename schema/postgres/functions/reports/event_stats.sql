-- The operator's figures, less the line's, which Redis has. Null if there is no such event.
CREATE OR REPLACE FUNCTION event_stats(p_event_id text)
RETURNS json
LANGUAGE sql AS $$
    SELECT json_build_object(
        'places', json_build_object('available', available, 'held', held,
                                    'sold', sold, 'blocked', blocked),
        'orders', json_build_object('pending', pending, 'paid', paid, 'expired', expired,
                                    'cancelled', cancelled, 'refunded', tally.refunded),
        'revenue', revenue - money.voided,
        'reversed', money.reversed,
        'net', revenue - money.refunded - money.reversed,
        'reversalsFlagged', (SELECT count(*) FROM reversals
                             WHERE flagged AND event_key = events.key),
        'currency', currency,
        'outboxBacklog', (SELECT count(*) FROM outbox),
        'unfinishedOrders', unfinished.orders,
        'mailBacklog', (SELECT count(*) FROM mails WHERE status = 'due' AND NOT is_bulk),
        'backlogSeconds', greatest(0, unfinished.age, floor(extract(epoch FROM now() - least(
            (SELECT min(created_at) FROM outbox),
            (SELECT min(created_at) FROM mails
             WHERE status = 'due' AND NOT is_bulk AND attempts = 0))))),
        'refundsDue', (SELECT count(*) FROM refunds
                       WHERE settled_at IS NULL AND event_key = events.key),
        'parked', (SELECT count(*) FROM parked))
    FROM events,
         unfinished_backlog() unfinished,
         stock(events, p_exact => true),
         LATERAL (
             SELECT coalesce(sum(voided), 0) AS voided, coalesce(sum(refunded), 0) AS refunded,
                    coalesce(sum(reversed), 0) AS reversed
             FROM money_back(events.key)
             WHERE applied
         ) money,
         LATERAL (
             -- An order for a difference is only a payment. It has no id here, and so is not counted.
             SELECT count(id) FILTER (WHERE status = 'PENDING') AS pending,
                    count(id) FILTER (WHERE status = 'PAID') AS paid,
                    count(id) FILTER (WHERE status = 'EXPIRED') AS expired,
                    count(id) FILTER (WHERE status = 'CANCELLED') AS cancelled,
                    count(id) FILTER (WHERE status = 'REFUNDED') AS refunded,
                    coalesce(sum(total) FILTER (WHERE status IN ('PAID', 'REFUNDED')), 0)
                        AS revenue
             FROM (SELECT order_status(status, expires_at, statement_timestamp()) AS status, total,
                          CASE WHEN exchange_of IS NULL THEN orders.id END AS id
                   FROM orders
                   WHERE event_key = events.key) o
         ) tally
    WHERE id = p_event_id
$$;
