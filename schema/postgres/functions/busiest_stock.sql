-- The last count of the open events whose orders changed last. It counts nothing itself.
CREATE OR REPLACE FUNCTION busiest_stock(p_limit integer)
RETURNS TABLE (id text, available integer, held integer, sold integer, blocked integer)
LANGUAGE sql STABLE
SET lock_timeout = '1ms' -- as in backlogs()
AS $$
    SELECT e.id, s.available, s.held, s.sold, s.blocked
    FROM events e
    JOIN stock_counts s ON s.event_key = e.key
    WHERE e.closes_at > statement_timestamp()
    ORDER BY coalesce((SELECT max(changed_at) FROM orders WHERE event_key = e.key), e.created_at)
             DESC
    LIMIT p_limit
$$;
