-- A friend's set_names(). outcome: null (body: the friend's view), no_transfer, or one of its refusals.
CREATE OR REPLACE FUNCTION name_received(
    p_token text, p_names jsonb, p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql AS $$
DECLARE
    transfer constant transfers := lock_transfer(p_token);
    the_order orders;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = transfer.order_id;
    outcome := CASE WHEN NOT FOUND THEN 'no_transfer'
                    WHEN transfer.status <> 'accepted' THEN 'names_fixed'
                    ELSE set_names(the_order, transfer.id, p_names, p_request_id)
               END;
    IF outcome IS NULL THEN
        body := friend_view(transfer);
    END IF;
END
$$;
