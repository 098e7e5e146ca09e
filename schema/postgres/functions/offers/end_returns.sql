-- Ends the returns of these tickets, which have been used, voided or moved. The caller has locked
-- them. It cannot lock a buyer too, so close_returns() withdraws any offer, and until then
-- sell_returns() refuses to sell.
CREATE OR REPLACE FUNCTION end_returns(p_order_id uuid, p_ticket_ids uuid[])
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE returns
    SET state = 'ended'
    WHERE order_id = p_order_id AND state = 'open'
      AND line = ANY (ARRAY(SELECT line FROM tickets WHERE id = ANY (p_ticket_ids)));
END
$$;
