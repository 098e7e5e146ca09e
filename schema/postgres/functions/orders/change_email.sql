-- The buyer corrects their order's address: see set_email(). Each change after paying mails whomever
-- the buyer names, so those are counted. outcome: changed (body: the order), no_order, barred,
-- transfers_closed, or too_many_changes.
CREATE OR REPLACE FUNCTION change_email(
    p_order_id uuid, p_customer_id text, p_is_guest boolean, p_email text, p_new_key text,
    p_request_id text, OUT outcome text, OUT body text)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    max_changes constant integer := 5;
    barred constant boolean :=
        is_barred((SELECT event_key FROM orders WHERE id = p_order_id), NULL, p_email);
    the_order orders;
    owner customers;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id FOR NO KEY UPDATE;
    SELECT * INTO owner FROM customers WHERE key = the_order.customer_key;
    IF NOT may_see_order(the_order, owner, p_customer_id, p_is_guest, NULL)
            OR the_order.exchange_of IS NOT NULL THEN -- its mail would carry the other order's key
        outcome := 'no_order';
        RETURN;
    ELSIF barred THEN
        outcome := 'barred';
        RETURN;
    END IF;

    IF the_order.status <> 'PENDING'
            AND (lower(the_order.email) = ANY (email_spellings(p_email))) IS NOT TRUE THEN
        IF the_order.status = 'PAID' AND (SELECT address_terms(the_order, e) IS NULL
                                          FROM events e WHERE key = the_order.event_key) THEN
            outcome := 'transfers_closed';
            RETURN;
        END IF;
        IF the_order.email_changes >= max_changes THEN
            outcome := 'too_many_changes';
            RETURN;
        END IF;
        UPDATE orders SET email_changes = email_changes + 1 WHERE id = p_order_id;
    END IF;

    PERFORM set_email(the_order, p_email, p_new_key, p_request_id);
    outcome := 'changed';
    SELECT order_json(o, (SELECT id FROM events WHERE key = o.event_key)) INTO body
    FROM orders o
    WHERE o.id = p_order_id;
END
$$;
