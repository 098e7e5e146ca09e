-- A page of the requests of an event or a tour, in their order. `p_text` is part of an address, and
-- `p_after` is the last request's place and key, with a dot between them. With neither a state nor a
-- text, it lists those who wait.
CREATE OR REPLACE FUNCTION list_requests(
    p_kind text, p_line_id text, p_state text, p_text text, p_after text, p_limit integer)
RETURNS json
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan -- one state is read from an index, which is in order
SET max_parallel_workers_per_gather = 0
SET jit = off
AS $$
DECLARE
    v_line_key constant integer := (SELECT key FROM lines WHERE id = p_line_id AND kind = p_kind);
    v_state constant text := coalesce(p_state, CASE WHEN p_text IS NULL THEN 'waiting' END);
    after_place constant bigint := split_part(p_after, '.', 1);
    after_key constant bigint := split_part(p_after, '.', 2);
BEGIN
    IF v_line_key IS NULL THEN
        RETURN NULL;
    END IF;
    RETURN (
        WITH matches AS (
            SELECT * FROM requests
            WHERE line_key = v_line_key AND (v_state IS NULL OR state = v_state)
              AND (p_after IS NULL OR place >= after_place AND (place, key) > (after_place, after_key))
              AND (p_text IS NULL OR strpos(lower(email), lower(p_text)) > 0)
            ORDER BY place, key
            LIMIT p_limit + 1
        ), page AS (
            SELECT * FROM matches ORDER BY place, key LIMIT p_limit
        ), numbered AS (
            -- Each row counts only from the row before it, so the list is walked once for the page.
            -- Each slot has its own positions, as in list_position().
            SELECT *, 1 + sum((SELECT count(*) FROM requests r
                               WHERE (r.line_key, r.pool_key) = (v_line_key, p.pool_key) AND r.state = 'waiting'
                                 AND r.place >= p.place_before AND r.place < p.place)) OVER in_order AS position
            FROM (SELECT *, lag(place, 1, 0::bigint) OVER (PARTITION BY pool_key ORDER BY place, key) AS place_before
                  FROM page) p
            WINDOW in_order AS (PARTITION BY pool_key ORDER BY place, key)
        )
        SELECT json_build_object(
            'requests', ARRAY(
                SELECT json_build_object(
                    'id', key::text, 'state', state,
                    'position', CASE WHEN state = 'waiting' THEN position END,
                    'email', split_part(email, E'\t', 1), 'quantity', quantity,
                    'choices', ARRAY(SELECT choice_json(choice) FROM unnest(choices) choice),
                    'maxPrice', max_price, 'accessible', accessible, 'orderId', order_id,
                    'orderReference', (SELECT order_reference(serial) FROM orders WHERE id = order_id),
                    'changedAt', rfc3339(changed_at))
                FROM numbered ORDER BY place, key),
            'next', (SELECT place || '.' || key FROM page
                     WHERE (SELECT count(*) FROM matches) > p_limit
                     ORDER BY place DESC, key DESC LIMIT 1)));
END
$$;
