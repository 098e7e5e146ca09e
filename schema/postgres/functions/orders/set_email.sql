-- Gives an order an address (see email_spellings.sql), takes back what an earlier one may have been
-- sent, and owes the new one its mail. Another spelling of the same address is only stored. The
-- caller has locked the order.
CREATE OR REPLACE FUNCTION set_email(
    the_order orders, p_email text, p_new_key text, p_request_id text)
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    mail_ids uuid[];
BEGIN
    UPDATE orders SET email = split_part(p_email, E'\t', 1) WHERE id = the_order.id;
    IF lower(the_order.email) = ANY (email_spellings(p_email)) THEN
        RETURN;
    END IF;

    -- An order with mails and no address has had one erased, whose owner still has the codes.
    -- An unpaid one with no mail keeps its key, with which an open checkout will return.
    IF the_order.email IS NOT NULL AND the_order.status <> 'PENDING'
            OR EXISTS (SELECT FROM mails WHERE order_id = the_order.id AND transfer_id IS NULL) THEN
        UPDATE orders SET order_key = p_new_key, email_change_id = gen_random_uuid()
        WHERE id = the_order.id;
        -- Whoever had the old key may have made these offers.
        PERFORM end_transfer(the_order, t, 'buyer', p_request_id)
        FROM transfers t
        WHERE order_id = the_order.id AND status = 'offered';
        -- The orders for its differences share its key. One that is locked is being paid, in vain.
        UPDATE orders SET order_key = p_new_key, email = NULL
        WHERE id IN (SELECT id FROM orders
                     WHERE id = ANY (ARRAY(SELECT id FROM exchanges WHERE order_id = the_order.id))
                     FOR NO KEY UPDATE SKIP LOCKED);
        PERFORM replace_tickets(
            the_order,
            ARRAY(SELECT id FROM tickets
                  WHERE order_id = the_order.id AND code IS NOT NULL AND transfer_id IS NULL),
            'replaced', p_request_id);

        -- A tickets mail must wait for the new codes, so owe_mails() adds another. One that is
        -- already on its way ends as `sent`, with dead codes. A refund's mail tries the new address.
        WITH changed AS (
            UPDATE mails
            SET status = CASE WHEN kind = 'tickets' THEN 'dropped' ELSE 'due' END,
                sender = NULL, attempts = 0, due_at = clock_timestamp()
            WHERE order_id = the_order.id AND transfer_id IS NULL AND status IN ('parked', 'due')
            RETURNING id
        )
        SELECT array_agg(id) INTO mail_ids FROM changed;
        DELETE FROM parked WHERE mail_id = ANY (mail_ids);
    END IF;
    PERFORM owe_mails(the_order.id, p_request_id);
END
$$;
