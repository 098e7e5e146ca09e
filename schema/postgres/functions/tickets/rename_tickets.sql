-- The staff's set_names(). outcome: null (body: the order), no_order, or one of its refusals.
CREATE OR REPLACE FUNCTION rename_tickets(
    p_order_id uuid, p_names jsonb, p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql AS $$
DECLARE
    the_order orders;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id AND may_work_on_order(id) FOR NO KEY UPDATE;
    outcome := CASE WHEN FOUND THEN set_names(the_order, NULL, p_names, p_request_id) ELSE 'no_order' END;
    IF outcome IS NULL THEN
        body := order_staff_view(the_order);
    END IF;
END
$$;
