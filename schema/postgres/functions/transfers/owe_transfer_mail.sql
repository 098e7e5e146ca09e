-- Owes a mail of a transfer. An answer or a return is for the buyer, is `about` the transfer, and is owed
-- once. The other kinds are for the friend, and each call adds one.
CREATE OR REPLACE FUNCTION owe_transfer_mail(transfer transfers, p_kind text, p_request_id text)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    is_for_buyer constant boolean := p_kind IN ('transfer_answer', 'transfer_return');
BEGIN
    INSERT INTO mails (order_id, kind, about, transfer_id, request_id)
    SELECT o.id, p_kind, CASE WHEN is_for_buyer THEN transfer.id ELSE gen_random_uuid() END,
           CASE WHEN NOT is_for_buyer THEN transfer.id END, p_request_id
    FROM orders o
    JOIN events e ON e.key = o.event_key
    WHERE o.id = transfer.order_id AND is_real(e)
      AND CASE WHEN is_for_buyer THEN o.email ELSE transfer.email END IS NOT NULL
    ON CONFLICT DO NOTHING;
END
$$;
