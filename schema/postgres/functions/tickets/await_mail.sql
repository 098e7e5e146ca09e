-- Whoever announces something that causes a mail calls this with the order locked, so that the mail
-- is owed even if the message is lost. owe_mails() undoes it.
CREATE OR REPLACE FUNCTION await_mail(p_order_id uuid)
RETURNS void
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
    INSERT INTO awaited_mails (order_id)
    SELECT id FROM orders
    WHERE id = p_order_id
      AND (email IS NOT NULL OR EXISTS (SELECT FROM transfers WHERE order_id = p_order_id))
    ON CONFLICT DO NOTHING;
END
$$;
