-- Ends an offer, or gives an accepted transfer's unused tickets back to the buyer, with new codes
-- and no names. A friend stays the holder of a ticket that has come in. The caller has locked the
-- order, which is the lock of its transfers too.
--
-- p_by: buyer, friend or staff. Returns whether anything changed.
CREATE OR REPLACE FUNCTION end_transfer(
    the_order orders, transfer transfers, p_by text, p_request_id text)
RETURNS boolean
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    new_ids uuid[];
BEGIN
    IF transfer.status = 'offered' THEN
        UPDATE transfers
        SET status = CASE p_by WHEN 'friend' THEN 'declined' ELSE 'withdrawn' END,
            changed_at = clock_timestamp()
        WHERE id = transfer.id;
        PERFORM drop_transfer_mails(transfer);
        IF p_by = 'friend' THEN
            PERFORM owe_transfer_mail(transfer, 'transfer_answer', p_request_id);
        END IF;
        PERFORM note_transfer(transfer, 'transferEnded', p_request_id);
        RETURN true;
    END IF;

    new_ids := replace_tickets(
        the_order,
        ARRAY(SELECT id FROM tickets WHERE order_id = the_order.id AND transfer_id = transfer.id),
        'transferred', p_request_id);
    IF new_ids = '{}' THEN
        RETURN false;
    END IF;

    UPDATE tickets SET transfer_id = NULL WHERE id = ANY (new_ids);
    DELETE FROM ticket_names
    WHERE order_id = the_order.id AND line IN (SELECT line FROM tickets WHERE id = ANY (new_ids));
    UPDATE transfers
    SET changed_at = clock_timestamp(),
        status = CASE WHEN transfer.id IN (SELECT transfer_id FROM ticket_holders(the_order.id))
                      THEN 'accepted' ELSE 'returned' END
    WHERE id = transfer.id;
    -- As after a change of address, the buyer is mailed their tickets once these are signed.
    UPDATE orders SET email_change_id = gen_random_uuid() WHERE id = the_order.id;
    PERFORM drop_transfer_mails(transfer);
    PERFORM owe_transfer_mail(transfer, 'transfer_loss', p_request_id);
    PERFORM owe_transfer_mail(transfer, 'transfer_return', p_request_id);
    RETURN true;
END
$$;
