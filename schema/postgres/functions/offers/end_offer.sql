-- For end_hold(): an offer has lapsed or was cancelled, so its request ends and its fan is told.
CREATE OR REPLACE FUNCTION end_offer(the_order orders, p_status text)
RETURNS void
LANGUAGE sql AS $$
    UPDATE requests
    SET state = CASE p_status WHEN 'EXPIRED' THEN 'lapsed' ELSE 'declined' END, changed_at = clock_timestamp()
    WHERE order_id = the_order.id AND state = 'offered';

    -- Thousands of a ballot's offers may lapse at once, and must delay nobody's tickets.
    INSERT INTO mails (order_id, kind, about, is_bulk)
    SELECT the_order.id, 'offer_ended', the_order.id, p_status = 'EXPIRED'
    FROM events
    WHERE key = the_order.event_key AND is_real(events) AND the_order.email IS NOT NULL
    ON CONFLICT DO NOTHING;

    SELECT publish_change('offerEnded', the_order.event_key, the_order.id, NULL, NULL);
$$;
