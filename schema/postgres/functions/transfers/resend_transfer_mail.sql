-- Owes the friend their offer or their tickets again. Returns false if that mail is still due, or
-- waits for new codes.
CREATE OR REPLACE FUNCTION resend_transfer_mail(transfer transfers, p_request_id text)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    the_kind constant text :=
        CASE transfer.status WHEN 'offered' THEN 'transfer_offer' ELSE 'tickets' END;
BEGIN
    PERFORM drop_transfer_mails(transfer);
    PERFORM owe_mails(transfer.order_id, p_request_id);
    IF EXISTS (SELECT FROM mails
               WHERE order_id = transfer.order_id AND transfer_id = transfer.id
                 AND kind = the_kind AND status = 'due')
       OR EXISTS (SELECT FROM tickets
                  WHERE order_id = transfer.order_id AND transfer_id = transfer.id
                    AND status = 'valid' AND code IS NULL) THEN
        RETURN false;
    END IF;
    PERFORM owe_transfer_mail(transfer, the_kind, p_request_id);
    RETURN true;
END
$$;
