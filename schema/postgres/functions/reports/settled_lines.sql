-- Every line that an event has sold, with its stored parts, and its share of the money that has
-- gone back. Money goes back by the payment, so it is spread over the order's lines:
--
-- * Refunds go to the tickets that they are owed for. They fall short only if some was withheld.
-- * What was taken back goes first to what is left of the void tickets, then to what the operator
--   meant to keep (valid tickets and kept fees), and last to what was refunded, and so went twice.
--
-- Tax goes back with the money that it is part of, rounded down where only some of that goes. It
-- never goes twice.
--
-- A line that has moved to another slot has its present price. What a cheaper slot took off it was
-- paid and then refunded, so it is a row too, but no ticket.
CREATE OR REPLACE FUNCTION settled_lines(p_event_key integer)
RETURNS TABLE (order_id uuid, tier text, section text, is_ticket boolean, is_void boolean,
               price bigint,
               face_value bigint, discount bigint, fee bigint, tax bigint, fee_kept bigint,
               refunded numeric, reversed numeric, tax_refunded numeric, tax_reversed numeric)
LANGUAGE sql STABLE
-- As in audit_problems(): the event's rows are fetched once, by an index, and then joined.
SET enable_nestloop = off
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
    WITH lines AS MATERIALIZED (
        SELECT order_id, line, tier, section, price, face_value, discount, fee, tax, fee_tax,
               whole_fee(order_lines), NULL::uuid AS credit_id
        FROM order_lines
        WHERE order_id = ANY (ARRAY(SELECT id FROM orders
                                    WHERE event_key = p_event_key AND exchange_of IS NULL
                                      AND status IN ('PAID', 'REFUNDED')))
        UNION ALL
        SELECT order_id, NULL, tier, NULL, price, face_value, discount, fee, tax, 0, 0, refund_id
        FROM exchanges x, exchange_credits(x)
        WHERE event_key = p_event_key AND refund_id IS NOT NULL
    ), back AS MATERIALIZED (
        SELECT coalesce(x.order_id, b.order_id::uuid) AS order_id, sum(refunded) AS order_refunded,
               sum(reversed) AS taken
        FROM money_back(p_event_key) b
        LEFT JOIN exchanges x ON x.event_key = p_event_key AND x.id::text = b.order_id
        WHERE applied
        GROUP BY 1
    ), void_tickets AS MATERIALIZED (
        SELECT order_id, line, refund_id
        FROM tickets
        WHERE order_id = ANY (ARRAY(SELECT order_id FROM back)) AND refund_id IS NOT NULL
    ), voidings AS MATERIALIZED (
        SELECT coalesce(part_of, id) AS voiding_id, sum(kept) > 0 AS keeps_fee, sum(waived) AS waived
        FROM refunds
        WHERE event_key = p_event_key
        GROUP BY 1
    ), given_up AS (
        -- `voided` is the part of the line's price that the operator has given up.
        SELECT *, row_number() OVER (ORDER BY order_id, line, credit_id, tier, price) AS nth,
               CASE WHEN keeps_fee THEN price - whole_fee WHEN NOT keeps_fee THEN price ELSE 0 END
                   AS voided,
               CASE WHEN keeps_fee THEN tax - fee_tax WHEN NOT keeps_fee THEN tax ELSE 0 END
                   AS voided_tax
        FROM lines
        JOIN back USING (order_id)
        LEFT JOIN void_tickets USING (order_id, line)
        LEFT JOIN voidings ON voiding_id = coalesce(refund_id, credit_id)
    ), touched AS (
        SELECT *, voided - apportion(coalesce(waived, 0), voided, sum(voided) OVER (voiding ORDER BY nth),
                                     sum(voided) OVER voiding) AS owed
        FROM given_up
        WINDOW voiding AS (PARTITION BY order_id, voiding_id)
    ), with_refunds AS (
        SELECT *, apportion(order_refunded, owed, sum(owed) OVER so_far, sum(owed) OVER whole)
                      AS refunded
        FROM touched
        WINDOW whole AS (PARTITION BY order_id), so_far AS (whole ORDER BY nth)
    ), with_reversals AS (
        SELECT *,
               apportion(refunded, voided_tax, voided_tax, voided) AS tax_refunded,
               apportion(taken, voided - refunded,
                         sum(voided - refunded) OVER so_far, sum(voided - refunded) OVER whole)
                   AS of_voided,
               apportion(taken - sum(voided - refunded) OVER whole, price - voided,
                         sum(price - voided) OVER so_far, sum(price - voided) OVER whole)
                   AS of_the_rest,
               apportion(taken - sum(price - refunded) OVER whole, refunded,
                         sum(refunded) OVER so_far, sum(refunded) OVER whole)
                   AS twice
        FROM with_refunds
        WINDOW whole AS (PARTITION BY order_id), so_far AS (whole ORDER BY nth)
    )

    SELECT order_id, tier, section, true, false, price, face_value, discount, fee, tax, 0, 0, 0, 0, 0
    FROM lines
    WHERE NOT EXISTS (SELECT FROM back WHERE back.order_id = lines.order_id)
    UNION ALL
    SELECT order_id, tier, section, credit_id IS NULL, refund_id IS NOT NULL,
           price, face_value, discount, fee, tax,
           CASE WHEN keeps_fee THEN whole_fee ELSE 0 END,
           refunded, of_voided + of_the_rest + twice, tax_refunded,
           apportion(refunded + of_voided, voided_tax, voided_tax, voided) - tax_refunded
           + apportion(of_the_rest, tax - voided_tax, tax - voided_tax, price - voided)
    FROM with_reversals
$$;
