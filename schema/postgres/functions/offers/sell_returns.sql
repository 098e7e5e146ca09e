-- What sell() calls in place of secure_places(), after lock_sellers(). It voids the returned tickets
-- that an offer has, refunds their sellers, and leaves all the offer's places locked and free for it.
-- Or else it changes nothing, and says why the payment must be refunded. A late payment always is,
-- since the sellers have been free to take their tickets back.
CREATE OR REPLACE FUNCTION sell_returns(
    offer orders, p_request_id text, OUT refusal text, OUT limit_applied integer, OUT at timestamptz)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    wanted constant bigint[] := ARRAY(SELECT place_key FROM order_lines WHERE order_id = offer.id);
    seller record;
    payment payments;
BEGIN
    -- The tickets' locks settle a race with the door: a ticket is used or sold, never both.
    PERFORM FROM tickets
    WHERE (order_id, line) IN (SELECT order_id, line FROM returns WHERE offer_id = offer.id)
      AND status = 'valid'
    ORDER BY order_id, line
    FOR NO KEY UPDATE;
    PERFORM FROM places WHERE key = ANY (wanted) ORDER BY key FOR NO KEY UPDATE;
    PERFORM FROM returns WHERE offer_id = offer.id FOR NO KEY UPDATE;

    at := clock_timestamp();
    refusal := CASE
        WHEN order_status(offer.status, offer.expires_at, at) <> 'PENDING' THEN 'too_late'
        WHEN (SELECT returns_end(e, offer.pool_key) FROM events e WHERE key = offer.event_key) <= at
        THEN 'not_on_sale'
        WHEN NOT wanted <@ ARRAY(SELECT key FROM places WHERE key = ANY (wanted) AND order_id = offer.id
                                 UNION ALL
                                 SELECT place_key FROM returns WHERE offer_id = offer.id AND state = 'open')
        THEN 'places_taken'
    END;
    IF refusal IS NOT NULL THEN
        RETURN;
    END IF;

    FOR seller IN
        SELECT order_id, array_agg(t.id) AS ticket_ids, array_agg(line) AS lines
        FROM returns r
        JOIN tickets t USING (order_id, line, place_key)
        WHERE offer_id = offer.id AND r.state = 'open' AND t.status = 'valid' AND place_key = ANY (wanted)
        GROUP BY order_id
    LOOP
        SELECT * INTO STRICT payment
        FROM payments
        WHERE order_id = seller.order_id::text AND outcome = 'applied';
        PERFORM void_tickets(payment, seller.ticket_ids, 'returned', true, NULL, p_request_id);
        UPDATE returns
        SET state = 'sold', refund_id = (SELECT refund_id FROM tickets WHERE id = seller.ticket_ids[1])
        WHERE order_id = seller.order_id AND line = ANY (seller.lines);
        PERFORM reconcile_payment(payment, p_request_id);
    END LOOP;
END
$$;
