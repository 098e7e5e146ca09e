-- The postponements that have moved an order's show since the order was made. That includes a hold
-- or an invoice that was paid only afterwards. A slot keeps its own time, so none moves it.
CREATE OR REPLACE FUNCTION postponements_of(the_order orders)
RETURNS SETOF changes
LANGUAGE sql STABLE AS $$
    SELECT *
    FROM changes
    WHERE event_key = the_order.event_key AND kind = 'postpone'
      AND created_at >= the_order.created_at
      AND NOT EXISTS (SELECT FROM pools WHERE key = the_order.pool_key AND is_slot)
$$;
