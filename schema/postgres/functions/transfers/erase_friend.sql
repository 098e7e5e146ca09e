-- The transfers' part of erase(), which has locked their orders. The friend's tickets stay valid, and
-- their link still opens them. An open offer ends, since the buyer could no longer tell whose it is.
CREATE OR REPLACE FUNCTION erase_friend(p_transfer_ids uuid[], p_request_id text)
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
    PERFORM end_transfer(o, t, 'staff', p_request_id)
    FROM transfers t
    JOIN orders o ON o.id = t.order_id
    WHERE t.id = ANY (p_transfer_ids) AND t.status = 'offered';

    UPDATE transfers SET email = NULL, mailbox = NULL WHERE id = ANY (p_transfer_ids);
    PERFORM erase_names(order_id, id) FROM transfers WHERE id = ANY (p_transfer_ids);
END
$$;
