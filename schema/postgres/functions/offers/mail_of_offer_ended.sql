-- Tells a fan that their offer has ended unpaid, and why. It is dropped if a late payment has bought it.
CREATE OR REPLACE FUNCTION mail_of_offer_ended(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_build_object(
        'to', email, 'language', language, 'order', printed_event(event_key, language, pool_key),
        'occasion', CASE WHEN cancellation_of(event_key, pool_key) IS NOT NULL THEN 'listCancelled'
                         WHEN NOT EXISTS (SELECT FROM requests WHERE order_id = o.id) THEN 'offerWithdrawn'
                         WHEN status = 'EXPIRED' THEN 'offerLapsed'
                         ELSE 'offerDeclined' END,
        'links', jsonb_build_array(jsonb_build_object(
            'label', 'viewEvent', 'path', '/?event=' || (SELECT id FROM events WHERE key = event_key))))
    FROM orders o
    WHERE id = mail.order_id AND status IN ('EXPIRED', 'CANCELLED')
$$;
