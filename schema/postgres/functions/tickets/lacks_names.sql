-- Whether an order of an event that asks for names is short of one. That stops its checkout, but never
-- a payment that has been made. The order for an exchange's difference has no tickets to name.
CREATE OR REPLACE FUNCTION lacks_names(the_order orders)
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN the_order.exchange_of IS NULL
           AND the_order.quantity > (SELECT count(*) FROM ticket_names WHERE order_id = the_order.id);
END
$$;
