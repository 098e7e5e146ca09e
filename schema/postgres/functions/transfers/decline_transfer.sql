-- The friend declines an offer, or gives back the tickets that they have accepted. That is allowed
-- also after transfers have ended, since the tickets go only to whoever bought them. A repeat changes
-- nothing. outcome: declined (body: the friend's view), no_transfer, or nothing_to_return.
CREATE OR REPLACE FUNCTION decline_transfer(
    p_token text, p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    transfer constant transfers := lock_transfer(p_token);
    the_order orders;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = transfer.order_id;
    IF NOT FOUND THEN
        outcome := 'no_transfer';
    ELSIF end_transfer(the_order, transfer, 'friend', p_request_id)
          OR transfer.status <> 'accepted' THEN
        SELECT 'declined', friend_view(t) INTO outcome, body FROM transfers t WHERE id = transfer.id;
    ELSE
        outcome := 'nothing_to_return';
    END IF;
END
$$;
