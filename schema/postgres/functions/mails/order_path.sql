-- The buyer's link to their order, after ONSALE_PUBLIC_URL.
CREATE OR REPLACE FUNCTION order_path(the_order orders)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT concat('/?event=', id, '#order=', the_order.id, '&key=' || the_order.order_key)
    FROM events
    WHERE key = the_order.event_key
$$;
