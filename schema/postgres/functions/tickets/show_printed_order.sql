-- An order's status and what its tickets print, or nulls if there is no order that this caller may see.
-- The status is GIVEN if friends have all of a paid order's valid tickets, and DIFFERENCE if the order
-- only pays for a change of another.
CREATE OR REPLACE FUNCTION show_printed_order(
    p_order_id uuid, p_customer_id text, p_is_guest boolean, p_order_key text,
    OUT status text, OUT printed json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_order orders;
    owner customers;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id;
    SELECT * INTO owner FROM customers WHERE key = the_order.customer_key;

    IF may_see_order(the_order, owner, p_customer_id, p_is_guest, p_order_key) THEN
        status := CASE
            WHEN the_order.exchange_of IS NOT NULL THEN 'DIFFERENCE'
            WHEN (SELECT bool_and(transfer_id IS NOT NULL) FROM ticket_holders(p_order_id)) THEN 'GIVEN'
            ELSE the_order.status::text
        END;
        printed := printed_order(the_order, NULL);
    END IF;
END
$$;
