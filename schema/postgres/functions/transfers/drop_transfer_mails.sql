-- Drops the friend's parked mails, which nobody need mend once the transfer has moved on. One that is
-- still due is written as it is sent, and so drops itself if it has nothing left to say.
CREATE OR REPLACE FUNCTION drop_transfer_mails(transfer transfers)
RETURNS void
LANGUAGE sql AS $$
    WITH dropped AS (
        UPDATE mails
        SET status = 'dropped'
        WHERE order_id = transfer.order_id AND transfer_id = transfer.id AND status = 'parked'
        RETURNING id
    )
    DELETE FROM parked WHERE mail_id IN (SELECT id FROM dropped)
$$;
