-- What staff do to a transfer. `resend` mails the friend again, and adds no mail while one is due.
-- `withdraw` ends an offer, or takes accepted tickets back to the buyer.
--
-- outcome: done (body: the order), no_order, no_transfer, transfer_ended, no_address, or
-- nothing_to_return.
CREATE OR REPLACE FUNCTION manage_transfer(
    p_order_id uuid, p_transfer_id uuid, p_step text, p_request_id text,
    OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    the_order orders;
    transfer transfers;
    has_changed boolean;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id FOR NO KEY UPDATE;
    SELECT * INTO transfer FROM transfers WHERE id = p_transfer_id AND order_id = p_order_id;
    outcome := CASE
        WHEN the_order.id IS NULL OR NOT may_work_on_order(p_order_id) THEN 'no_order'
        WHEN transfer.id IS NULL THEN 'no_transfer'
        WHEN p_step = 'withdraw' THEN NULL
        WHEN transfer_status(transfer) <> 'offered'
             AND NOT EXISTS (SELECT FROM ticket_holders(p_order_id) WHERE transfer_id = transfer.id)
            THEN 'transfer_ended'
        WHEN transfer.email IS NULL THEN 'no_address'
    END;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    IF p_step = 'withdraw' THEN
        has_changed := end_transfer(the_order, transfer, 'staff', p_request_id);
        IF NOT has_changed AND transfer.status = 'accepted' THEN
            outcome := 'nothing_to_return';
            RETURN;
        END IF;
    ELSE
        has_changed := resend_transfer_mail(transfer, p_request_id);
    END IF;

    PERFORM record_action('transfer.' || p_step, NULL, p_order_id, NULL, jsonb_build_object(
        'about', jsonb_build_object('tickets', transfer_json(transfer) -> 'references')))
    WHERE has_changed;
    SELECT 'done', order_staff_view(o) INTO outcome, body FROM orders o WHERE id = p_order_id;
END
$$;
