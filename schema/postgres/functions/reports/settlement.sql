-- An event's books, as the API shows them. Null if there is no such event. It is one statement, so
-- it sees one moment, and every list is summed from the same lines as the whole.
CREATE OR REPLACE FUNCTION settlement(p_event_id text)
RETURNS jsonb
LANGUAGE sql STABLE
-- As in audit_problems(): the event's rows are fetched once, by an index, and then joined.
SET enable_nestloop = off
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
    WITH event AS (
        SELECT key, id, currency FROM events WHERE id = p_event_id
    ), received AS MATERIALIZED (
        SELECT id AS payment_id, order_id, provider, amount, currency,
               outcome = 'applied' AS applied
        FROM payments
        WHERE event_key = (SELECT key FROM event) AND status = 'succeeded'
    ), rates AS MATERIALIZED (
        SELECT id AS order_id, tax AS rate FROM orders WHERE event_key = (SELECT key FROM event)
    ), back AS (
        SELECT payment_id, applied, refunded, due, reversed FROM money_back((SELECT key FROM event))
    ), sold AS MATERIALIZED (
        SELECT l.*, provider
        FROM settled_lines((SELECT key FROM event)) l
        LEFT JOIN (SELECT order_id::uuid, provider FROM received WHERE applied) p USING (order_id)
    ), differences AS (
        SELECT x.order_id, provider, amount, coalesce(refunded, 0) AS refunded,
               coalesce(reversed, 0) AS reversed
        FROM exchanges x
        JOIN received r ON r.order_id = x.id::text AND applied
        LEFT JOIN back USING (payment_id)
        WHERE x.event_key = (SELECT key FROM event)
    ), shares AS (
        -- A dearer slot's payment, with its share of the order's discounts, fees and tax.
        SELECT order_id, tier, section, d.provider, o.provider AS first_provider, amount, is_tax_added,
               apportion(discount, amount, sum(amount) OVER so_far, price) AS discount,
               apportion(fee, amount, sum(amount) OVER so_far, price) AS fee,
               apportion(tax, amount, sum(amount) OVER so_far, price) AS tax,
               d.refunded, d.reversed,
               apportion(tax_refunded, d.refunded, sum(d.refunded) OVER so_far, o.refunded) AS tax_refunded,
               apportion(tax_reversed, d.reversed, sum(d.reversed) OVER so_far, o.reversed) AS tax_reversed
        FROM differences d
        JOIN (SELECT order_id, provider, min(tier) AS tier, min(section) AS section,
                     sum(price) > sum(face_value - discount + fee) AS is_tax_added,
                     sum(price) AS price, sum(discount) AS discount, sum(fee) AS fee, sum(tax) AS tax,
                     sum(refunded) AS refunded, sum(reversed) AS reversed,
                     sum(tax_refunded) AS tax_refunded, sum(tax_reversed) AS tax_reversed
              FROM sold
              WHERE order_id IN (SELECT order_id FROM differences)
              GROUP BY 1, 2) o USING (order_id)
        WHERE d.provider <> o.provider
        WINDOW so_far AS (PARTITION BY order_id ORDER BY d.provider ROWS UNBOUNDED PRECEDING)
    ), entries AS (
        -- A share moves to whoever took that money. Its two rows cancel out in every other list.
        SELECT * FROM sold
        UNION ALL
        SELECT order_id, tier, section, false, false, sign * amount,
               (sign * (amount + discount - fee - tax * is_tax_added::integer))::bigint,
               (sign * discount)::bigint, (sign * fee)::bigint, (sign * tax)::bigint, 0,
               sign * refunded, sign * reversed, sign * tax_refunded, sign * tax_reversed, taker
        FROM (SELECT *, unnest(ARRAY[1, -1]) AS sign, unnest(ARRAY[provider, first_provider]) AS taker
              FROM shares) sides
    ), sums AS (
        SELECT CASE WHEN grouping(tier) = 0 THEN 'tier'
                    WHEN grouping(section) = 0 THEN 'section'
                    WHEN grouping(provider) = 0 THEN 'provider'
                    WHEN grouping(rate) = 0 THEN 'rate'
               END AS split_by,
               coalesce(to_jsonb(tier), to_jsonb(section), to_jsonb(provider), to_jsonb(rate))
                   AS name,
               jsonb_build_object(
                   'tickets', count(*) FILTER (WHERE is_ticket),
                   'complimentary', count(*) FILTER (WHERE provider = 'comp'),
                   'voided', count(*) FILTER (WHERE is_void),
                   'faceValue', coalesce(sum(face_value), 0),
                   'discounts', coalesce(sum(discount), 0),
                   'fees', coalesce(sum(fee), 0),
                   'tax', coalesce(sum(tax), 0),
                   'taxAdded', coalesce(sum(tax) FILTER (WHERE NOT (rate).included), 0),
                   'gross', coalesce(sum(price), 0),
                   'refunded', coalesce(sum(refunded), 0),
                   'reversed', coalesce(sum(reversed), 0),
                   'net', coalesce(sum(price), 0) - coalesce(sum(refunded) + sum(reversed), 0),
                   'feesKept', coalesce(sum(fee_kept), 0),
                   'taxRefunded', coalesce(sum(tax_refunded), 0),
                   'taxReversed', coalesce(sum(tax_reversed), 0),
                   'netTax', coalesce(sum(tax) - sum(tax_refunded) - sum(tax_reversed), 0))
                   AS figures
        FROM entries
        LEFT JOIN rates USING (order_id)
        GROUP BY GROUPING SETS ((), tier, section, provider, rate)
    ), lists AS (
        SELECT split_by, jsonb_agg(figures || jsonb_build_object(split_by, name) ORDER BY name) AS list
        FROM sums
        WHERE split_by IS NOT NULL
        GROUP BY split_by
    ), unapplied AS (
        -- A payment that bought nothing may be in any currency.
        SELECT currency, count(*) AS payments, sum(amount) AS received, sum(refunded) AS refunded,
               sum(due) AS "refundsDue", sum(reversed) AS reversed,
               sum(amount - refunded - reversed) AS net
        FROM received
        JOIN back USING (payment_id, applied)
        WHERE NOT applied
        GROUP BY currency
    )

    SELECT (SELECT figures FROM sums WHERE split_by IS NULL) || open_items(key) || jsonb_build_object(
        'eventId', id,
        'currency', currency,
        'asOf', rfc3339(statement_timestamp()),
        'refundsDue', (SELECT coalesce(sum(due), 0) FROM back WHERE applied),
        'byTier', coalesce((SELECT list FROM lists WHERE split_by = 'tier'), '[]'),
        'bySection', coalesce((SELECT list FROM lists WHERE split_by = 'section'), '[]'),
        'byProvider', coalesce((SELECT list FROM lists WHERE split_by = 'provider'), '[]'),
        'byRate', coalesce((SELECT list FROM lists WHERE split_by = 'rate'), '[]'),
        'unapplied', ARRAY(SELECT to_jsonb(unapplied) FROM unapplied ORDER BY currency))
    FROM event
$$;
