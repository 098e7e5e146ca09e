-- The tickets that an event, or a tour's nights, sold in each second of the last five minutes.
-- An order that needed no payment was sold when it was made.
CREATE OR REPLACE FUNCTION recent_sales(p_line_key integer)
RETURNS json
LANGUAGE sql STABLE AS $$
    SELECT coalesce(json_agg(json_build_object('at', at, 'tickets', tickets) ORDER BY at), '[]')
    FROM (SELECT 1000 * floor(extract(epoch FROM sold_at))::bigint AS at, sum(quantity) AS tickets
          FROM events e
          JOIN orders o ON o.event_key = e.key
          LEFT JOIN payments p ON p.order_id = o.id::text AND p.outcome = 'applied'
          CROSS JOIN coalesce(p.received_at, o.created_at) sold_at
          WHERE p_line_key IN (e.key, e.tour_key) AND o.status = 'PAID' AND o.exchange_of IS NULL
            AND o.changed_at > now() - interval '5 minutes' -- for the index
            AND sold_at > now() - interval '5 minutes'
          GROUP BY 1) seconds
$$;
