-- What anyone may know of a tour, with its published nights in the operator's order. Its currency
-- and time zone are its first night's.
CREATE OR REPLACE FUNCTION tour_json(tour tours, p_test_payments boolean)
RETURNS jsonb
LANGUAGE sql STABLE AS $$
    WITH nights AS (
        SELECT place, hidden_since IS NULL AS is_public,
               event_json(events, p_test_payments)::jsonb AS night
        FROM jsonb_array_elements_text(tour.settings -> 'events') WITH ORDINALITY listed (id, place)
        JOIN events USING (id)
        WHERE tour_key = tour.key
    ), first AS (
        SELECT night FROM nights ORDER BY is_public DESC, place LIMIT 1
    )
    SELECT line_json(tour) || jsonb_build_object(
        'ballot', ballot_summary(tour.key),
        'maxPerCustomer', tour.max_per_customer,
        'currency', (SELECT night -> 'currency' FROM first),
        'timeZone', (SELECT night -> 'timeZone' FROM first),
        'priceRange', (SELECT jsonb_build_object('min', min((night #>> '{priceRange,min}')::bigint),
                                                 'max', max((night #>> '{priceRange,max}')::bigint))
                       FROM nights
                       WHERE is_public
                       HAVING count(night #>> '{priceRange,min}') > 0),
        'events', ARRAY(SELECT night FROM nights WHERE is_public ORDER BY place))
$$;
