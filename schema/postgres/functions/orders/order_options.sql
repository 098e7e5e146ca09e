-- The `may` of a paid order: each thing that its buyer can do now, as {"until": TIME or null, ...}.
-- Each entry comes from the function that the step itself asks, which gives null if it is not
-- allowed, so that a page never offers what the API would refuse.
CREATE OR REPLACE FUNCTION order_options(the_order orders, the_event events)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT coalesce(jsonb_object_agg(step, terms) FILTER (WHERE terms IS NOT NULL), '{}')
    FROM (VALUES
        ('exchange', exchange_terms(the_order, the_event)),
        ('names', naming_terms(the_order, the_event)),
        ('refund', own_refund_terms(the_order, the_event)),
        ('return', return_terms(the_order, the_event)),
        ('transfer', transfer_terms(the_order, the_event)),
        ('changeEmail', address_terms(the_order, the_event))
    ) options (step, terms)
    WHERE the_order.exchange_of IS NULL
      AND cancellation_of(the_order.event_key, the_order.pool_key) IS NULL
$$;
