-- Recounts the promises from an event's rows, trusting neither the constraints nor the functions
-- that wrote them. It is one statement, so it sees one moment, also in the middle of a sale.
CREATE OR REPLACE FUNCTION audit_problems(p_event_key integer, at timestamptz)
RETURNS TABLE (code text, detail text)
LANGUAGE sql STABLE
-- Whatever the statistics say of the event's size, its rows are fetched once, by an index, so that
-- no other event's are read, except the orders of its tour. The checks then join only those.
SET enable_nestloop = off
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
    WITH event_places AS (
        SELECT * FROM places
        WHERE event_key = p_event_key AND pool_key IS NULL AND held_until IS NOT NULL
        UNION ALL
        SELECT * FROM places
        WHERE pool_key = ANY (ARRAY(SELECT key FROM pools WHERE event_key = p_event_key))
          AND held_until IS NOT NULL
    ), event_orders AS (
        SELECT *, order_status(status, expires_at, at) AS state
        FROM orders
        WHERE event_key = p_event_key
    ), other_nights AS (
        SELECT key FROM events
        WHERE tour_key = (SELECT tour_key FROM events WHERE key = p_event_key) AND key <> p_event_key
    ), limited_orders AS (
        SELECT id, event_key, customer_key, quantity, limit_applied
        FROM (SELECT * FROM event_orders
              UNION ALL
              SELECT *, order_status(status, expires_at, at)
              FROM orders
              WHERE event_key = ANY (ARRAY(SELECT key FROM other_nights))) o
        WHERE state IN ('PENDING', 'PAID') AND office_payment IS NULL
          AND NOT EXISTS (
              SELECT FROM pools
              WHERE pools.event_key = ANY (p_event_key || ARRAY(SELECT key FROM other_nights))
                AND key = pool_key AND last_entry_at <= at)
    ), buyers AS MATERIALIZED (
        SELECT * FROM customers WHERE key = ANY (ARRAY(SELECT customer_key FROM limited_orders))
    ), event_lines AS MATERIALIZED (
        SELECT * FROM order_lines WHERE order_id = ANY (ARRAY(SELECT id FROM event_orders))
    ), event_tickets AS MATERIALIZED (
        SELECT * FROM tickets WHERE order_id = ANY (ARRAY(SELECT id FROM event_orders))
    ), event_refunds AS MATERIALIZED (
        SELECT * FROM refunds
        WHERE payment_id = ANY (ARRAY(SELECT id FROM payments WHERE event_key = p_event_key))
    ), lines AS (
        SELECT l.*, o.state, (o.tax).included, whole_fee(l)
        FROM event_lines l JOIN event_orders o ON o.id = l.order_id
    ), valid_tickets AS (
        SELECT * FROM event_tickets WHERE status = 'valid'
    ), accepted AS MATERIALIZED (
        SELECT * FROM transfers
        WHERE order_id = ANY (ARRAY(SELECT id FROM event_orders)) AND status = 'accepted'
    ), event_payments AS (
        SELECT * FROM payments WHERE event_key = p_event_key
    ), event_exchanges AS MATERIALIZED (
        SELECT * FROM exchanges WHERE event_key = p_event_key
    ), repriced AS (
        -- By how much an order's lines differ from its own payment, and what of that went back.
        SELECT order_id, sum(difference) AS amount, -sum(least(difference, 0)) AS credited
        FROM event_exchanges
        WHERE made_at IS NOT NULL
        GROUP BY 1
        UNION ALL
        SELECT id, (SELECT sum(price) FROM jsonb_to_recordset(lines_before) l (price bigint)), 0
        FROM event_exchanges
    ), refunded AS (
        SELECT payment_id, sum(amount + withheld + waived + kept), sum(kept) AS kept,
               coalesce(sum(amount) FILTER (WHERE settled_at IS NOT NULL), 0) AS paid,
               coalesce(sum(amount) FILTER (WHERE settled_at IS NULL), 0) AS due
        FROM event_refunds
        GROUP BY 1
    ), voided AS (
        SELECT t.order_id::text, sum(price),
               coalesce(sum(whole_fee) FILTER (WHERE r.kept > 0), 0) AS fees
        FROM event_tickets t
        JOIN lines USING (order_id, line)
        LEFT JOIN (SELECT coalesce(part_of, id) AS id, sum(kept) AS kept FROM event_refunds GROUP BY 1) r
             ON r.id = t.refund_id
        WHERE t.refund_id IS NOT NULL
        GROUP BY 1
    ), reversed_payments AS (
        SELECT *, taken_back(payments) AS taken
        FROM payments
        WHERE status = 'succeeded' AND id = ANY (ARRAY(SELECT payment_id FROM reversals
                                                       WHERE event_key = p_event_key))
    )

    SELECT 'place_sold_twice', format('Place %s has %s valid tickets.', place_key, count(*))
    FROM valid_tickets
    GROUP BY place_key
    HAVING count(*) > 1

    UNION ALL
    SELECT 'pool_oversold',
           format('%s has %s valid tickets for a capacity of %s.', pool.name, count(*), pool.capacity)
    FROM valid_tickets t
    JOIN event_orders o ON o.id = t.order_id
    JOIN pools pool ON pool.key = o.pool_key AND pool.event_key = p_event_key
    GROUP BY pool.key
    HAVING count(*) > pool.capacity

    UNION ALL
    SELECT 'pool_miscounted',
           format('%s has %s places for a capacity of %s.', name, unmade + made, capacity)
    FROM (SELECT *, (SELECT count(*) FROM places WHERE pool_key = pools.key) AS made
          FROM pools
          WHERE event_key = p_event_key) pool
    WHERE unmade + made <> capacity

    UNION ALL
    SELECT 'place_and_ticket_disagree',
           CASE WHEN t.id IS NULL
                THEN format('Place %s is sold, but has no valid ticket.',
                            coalesce(p.seat, p.key::text))
                ELSE format('Ticket %s is valid, but its place is not sold to its order.', t.id)
           END
    FROM (SELECT * FROM event_places
          WHERE held_until = 'infinity' -- as an open invoice's are, before it has tickets
            AND order_id NOT IN (SELECT id FROM event_orders
                                 WHERE status = 'PENDING' AND office_payment = 'invoice')) p
    FULL JOIN valid_tickets t ON t.place_key = p.key AND t.order_id = p.order_id
    WHERE p.key IS NULL OR t.id IS NULL

    UNION ALL
    SELECT 'ticket_for_another_place', format('Ticket %s is not in its order''s slot or area.', t.id)
    FROM valid_tickets t
    JOIN event_orders o ON o.id = t.order_id
    JOIN event_places p ON p.key = t.place_key
    WHERE p.pool_key IS DISTINCT FROM o.pool_key

    UNION ALL
    SELECT 'ticket_for_another_place', format('Ticket %s is not for what its order held.', t.id)
    FROM valid_tickets t
    LEFT JOIN lines l USING (order_id, line, place_key)
    WHERE l.line IS NULL

    UNION ALL
    SELECT 'line_ticketed_twice',
           format('Line %s of order %s has %s valid tickets.', line, order_id, count(*))
    FROM valid_tickets
    GROUP BY order_id, line
    HAVING count(*) > 1

    UNION ALL
    SELECT 'holder_wrong', format('Ticket %s is held by nobody who has accepted it.', t.id)
    FROM valid_tickets t
    LEFT JOIN accepted ON accepted.id = t.transfer_id AND accepted.order_id = t.order_id
    WHERE t.transfer_id IS NOT NULL AND accepted.id IS NULL

    UNION ALL
    SELECT 'holder_wrong', format('Ticket %s was given away, but still admits.', t.id)
    FROM (SELECT unnest(ticket_ids) AS id FROM accepted) given
    JOIN valid_tickets t USING (id)

    UNION ALL
    SELECT 'hold_lost', format('Order %s is pending, but lacks one of its places.', l.order_id)
    FROM lines l
    LEFT JOIN event_places p ON p.key = l.place_key AND p.order_id = l.order_id
    WHERE l.state = 'PENDING' AND p.key IS NULL
      AND (l.order_id, l.place_key) NOT IN (SELECT offer_id, place_key FROM returns -- still the seller's
                                            WHERE event_key = p_event_key AND offer_id IS NOT NULL)

    UNION ALL
    SELECT 'order_not_whole',
           format('Order %s is %s, with %s valid tickets for %s places, and lines of %s for a '
                  'total of %s.', o.id, o.state, coalesce(t.count, 0), o.quantity,
                  major_units(l.sum, o.currency), major_units(o.total, o.currency))
    FROM event_orders o
    LEFT JOIN (SELECT order_id, count(*) FROM valid_tickets GROUP BY 1) t ON t.order_id = o.id
    LEFT JOIN (SELECT order_id, sum(price) FROM lines GROUP BY 1) l ON l.order_id = o.id
    LEFT JOIN repriced x ON x.order_id = o.id
    WHERE coalesce(t.count, 0) <> CASE WHEN o.state = 'PAID' THEN o.quantity ELSE 0 END
       OR l.sum IS DISTINCT FROM o.total + coalesce(x.amount, 0)

    UNION ALL
    SELECT 'price_wrong', format('The parts of line %s of order %s do not make its price.',
                                 line, order_id)
    FROM lines
    WHERE price <> face_value - discount + fee + CASE WHEN NOT included THEN tax ELSE 0 END
       OR least(discount, face_value - discount, fee, fee_tax, tax - fee_tax, price - tax) < 0
       OR (included IS NULL AND tax <> 0)

    UNION ALL
    SELECT 'order_and_payment_disagree',
           format('Order %s pays for a dearer slot, and is %s, but the change was %s.', x.id,
                  coalesce(o.state, 'missing'), CASE WHEN made_at IS NULL THEN 'not made' ELSE 'made' END)
    FROM event_exchanges x
    LEFT JOIN event_orders o USING (id)
    WHERE difference > 0 AND (made_at IS NOT NULL) IS DISTINCT FROM (o.state = 'PAID')

    UNION ALL
    SELECT 'order_and_payment_disagree',
           CASE WHEN p.id IS NULL
                THEN format('Order %s is paid, but has no payment of its total.', o.id)
                ELSE format('Payment %s is applied, but to no paid order of its amount.', p.id)
           END
    FROM (SELECT * FROM event_orders WHERE state IN ('PAID', 'REFUNDED')) o
    FULL JOIN (SELECT * FROM event_payments WHERE outcome = 'applied') p
         ON p.order_id = o.id::text AND p.amount = o.total AND p.currency = o.currency
    WHERE o.id IS NULL OR p.id IS NULL

    UNION ALL
    SELECT 'refund_wrong',
           format('Payment %s of %s is %s, with refunds of %s (%s of it kept) for void tickets '
                  'of %s.', p.id, major_units(p.amount, p.currency), p.outcome,
                  major_units(coalesce(r.sum, 0), p.currency),
                  major_units(coalesce(r.kept, 0), p.currency),
                  major_units(coalesce(v.sum, 0), p.currency))
    FROM event_payments p
    LEFT JOIN refunded own ON own.payment_id = p.id
    -- The refunds of a dearer slot's payment are counted with those of the order's own.
    LEFT JOIN (SELECT coalesce(x.order_id::text, p.order_id) AS order_id, sum(sum), sum(kept) AS kept
               FROM refunded
               JOIN event_payments p ON p.id = payment_id AND outcome = 'applied'
               LEFT JOIN event_exchanges x ON x.id::text = p.order_id
               GROUP BY 1) together ON together.order_id = p.order_id AND p.outcome = 'applied'
    LEFT JOIN voided v ON v.order_id = p.order_id AND p.outcome = 'applied'
    LEFT JOIN repriced x ON x.order_id::text = p.order_id,
    LATERAL (SELECT coalesce(together.sum, own.sum) AS sum, coalesce(together.kept, own.kept) AS kept) r
    WHERE (p.outcome IN ('refundDue', 'reversed') AND own.sum IS DISTINCT FROM p.amount)
       OR (p.outcome = 'applied'
           AND (coalesce(together.sum, 0) <> coalesce(v.sum, 0) + coalesce(x.credited, 0)
                OR coalesce(together.kept, 0) <> coalesce(v.fees, 0)
                OR own.sum > p.amount))

    UNION ALL
    SELECT 'books_unbalanced',
           format('The settlement has a net of %s, but the payments less what went back are %s.',
                  major_units(settled, currency), major_units(received, currency))
    FROM (SELECT currency,
                 (SELECT coalesce(sum(price - refunded - reversed), 0)
                  FROM settled_lines(p_event_key)) AS settled,
                 (SELECT coalesce(sum(p.amount - coalesce(paid + due, 0) - coalesce(taken, 0)), 0)
                  FROM event_payments p
                  LEFT JOIN refunded r ON r.payment_id = p.id
                  LEFT JOIN reversed_payments USING (id)
                  WHERE p.outcome = 'applied') AS received
          FROM events
          WHERE key = p_event_key OFFSET 0) books
    WHERE settled <> received

    UNION ALL
    SELECT 'reversal_not_applied',
           format('%s of payment %s was taken back, yet %s.',
                  major_units(p.taken, p.currency), p.id,
                  CASE WHEN r.due > 0 THEN major_units(r.due, p.currency) || ' is due'
                       ELSE 'its tickets are valid' END)
    FROM reversed_payments p
    LEFT JOIN refunded r ON r.payment_id = p.id
    LEFT JOIN event_orders o ON o.id::text = p.order_id AND p.outcome = 'applied'
    WHERE (r.due > 0 AND p.taken + r.paid + r.due > p.amount)
       OR (o.state = 'PAID' AND p.taken > 0 AND p.taken + coalesce(r.paid, 0) >= p.amount
           AND o.exchange_of IS NULL -- see reconcile_payment()
           AND (coalesce(r.sum, 0) < p.amount OR o.id NOT IN (SELECT order_id FROM repriced)))

    -- A limit that the operator has lowered since does not make earlier orders wrong. A tour's is
    -- recounted by the customer's id, in case they have been given two rows.
    UNION ALL
    SELECT 'limit_passed',
           format('The customer of order %s has %s places, past the limit of %s.',
                  min(o.id::text) FILTER (WHERE event_key = p_event_key), sum(quantity),
                  max(limit_applied))
    FROM limited_orders o
    JOIN buyers c ON c.key = o.customer_key
    GROUP BY c.id, c.is_guest
    HAVING sum(quantity) > max(limit_applied) AND bool_or(event_key = p_event_key)

    -- The code is not named, since problems are logged.
    UNION ALL
    SELECT 'code_overused',
           format('The promo code of order %s is on %s orders, more than it has uses.',
                  min(id::text), count(*))
    FROM event_orders
    WHERE state IN ('PENDING', 'PAID', 'REFUNDED') AND promo_code IS NOT NULL
    GROUP BY promo_code
    HAVING count(*) > coalesce((SELECT uses FROM codes
                                WHERE line_key = p_event_key AND codes.code = promo_code), 0)

    UNION ALL
    SELECT 'payment_id_reused',
           format('Payment id %s came for order %s with %s %s, but was known for order %s with '
                  '%s %s. Nothing was done with it: ask the provider what was charged.',
                  c.payment_id, c.order_id, major_units(c.amount, c.currency), c.currency,
                  p.order_id, major_units(p.amount, p.currency), p.currency)
    FROM payment_conflicts c
    JOIN (SELECT DISTINCT id, order_id, amount, currency, event_key
          FROM payments
          WHERE id = ANY (ARRAY(SELECT payment_id FROM payment_conflicts))) p ON p.id = c.payment_id
    WHERE p_event_key IN (c.event_key, p.event_key)
$$;
