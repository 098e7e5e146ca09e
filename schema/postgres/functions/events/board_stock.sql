-- What is left to buy, for the board. A held place counts as left, since it may come back. The
-- lists are cut short, so that the board stays small whatever the size of the hall or the tour:
-- queue-service has room for 2,048 bytes. A tour's section has gone once it has on every night.
-- Null for a site.
CREATE OR REPLACE FUNCTION board_stock(p_line_id text)
RETURNS json
LANGUAGE sql STABLE
SET enable_seqscan = off -- as in stock()
SET jit = off -- `lines` has no index of its own, so its plan looks dear
AS $$
    WITH line AS (
        SELECT key, kind FROM lines WHERE id = p_line_id
    ), nights AS (
        SELECT key, id, pricing, closes_at
        FROM events_on_sale((SELECT key FROM line))
        WHERE hidden_since IS NULL
    ), parts AS (
        SELECT event_key, section, min(rank) AS rank, price, NULL::jsonb AS prices,
               count(*) FILTER (WHERE status = 'AVAILABLE') AS available,
               count(*) FILTER (WHERE status = 'HELD') AS held,
               count(*) FILTER (WHERE status = 'SOLD') AS sold
        FROM (SELECT event_key, section, rank, price,
                     place_status(blocked, held_until, statement_timestamp()) AS status
              FROM places
              WHERE event_key = ANY (ARRAY(SELECT key FROM nights)) AND pool_key IS NULL
              OFFSET 0) place -- works each status out once, not once for each count
        GROUP BY event_key, section, price
        UNION ALL
        SELECT event_key, section, rank, price, prices, available, held, sold
        FROM pools, pool_counts(pools, statement_timestamp())
        WHERE event_key = ANY (ARRAY(SELECT key FROM nights))
    ), on_sale AS (
        SELECT DISTINCT coalesce(public_price(pricing, price), tier.value::bigint) AS price
        FROM (SELECT DISTINCT event_key, price, prices
              FROM parts
              WHERE available + held > 0) left_to_buy
        JOIN nights ON nights.key = event_key
        LEFT JOIN jsonb_each(slot_prices(pricing, prices)) tier ON true
        WHERE price IS NOT NULL OR tier.value IS NOT NULL
    ), gone AS (
        SELECT section, sum(octet_length(section) + 3) OVER (ORDER BY min(rank), section) AS bytes
        FROM parts
        WHERE section IS NOT NULL
        GROUP BY section
        HAVING sum(available + held) = 0 AND sum(sold) > 0
    ), gone_nights AS (
        SELECT id, sum(octet_length(id) + 3) OVER (ORDER BY closes_at, id) AS bytes
        FROM nights
        WHERE key IN (SELECT event_key FROM parts GROUP BY 1 HAVING sum(available + held) = 0)
    )
    SELECT coalesce((stock::jsonb || board_waitlist(ARRAY(SELECT key FROM nights)))::json, stock)
    FROM line,
         (SELECT coalesce(sum(available), 0) AS available,
                 coalesce(sum(held), 0) AS held,
                 ARRAY(SELECT price FROM on_sale ORDER BY price LIMIT 12) AS prices,
                 (SELECT max(price) FROM on_sale) AS "maxPrice",
                 ARRAY(SELECT section FROM gone WHERE bytes <= 400 ORDER BY bytes)
                     AS "soldOutSections",
                 (SELECT count(*) FROM gone) AS "soldOutSectionCount"
          FROM parts) document,
         LATERAL (SELECT document.*,
                         ARRAY(SELECT id FROM gone_nights WHERE bytes <= 800 ORDER BY bytes)
                             AS "soldOutEvents",
                         (SELECT count(*) FROM gone_nights) AS "soldOutEventCount") of_a_tour,
         LATERAL (SELECT CASE kind WHEN 'event' THEN to_json(document) ELSE to_json(of_a_tour) END) its (stock)
    WHERE kind <> 'site'
$$;
