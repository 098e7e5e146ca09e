-- Tells a fan of the places that are held for them, while they still are.
CREATE OR REPLACE FUNCTION mail_of_offer(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT mail_to_holder(mail) || jsonb_build_object(
        'occasion', CASE WHEN total = 0 THEN 'offerFree' ELSE 'offer' END,
        'order', printed_event(e.key, o.language, o.pool_key),
        'values', jsonb_build_object(
            'count', quantity,
            'total', jsonb_build_object('amount', total, 'currency', o.currency),
            'zone', coalesce(e.settings ->> 'timeZone', 'UTC'),
            'deadline', mail_time(e, pay_by(o.created_at, expires_at, total))),
        'links', jsonb_build_array(jsonb_build_object('label', 'viewOffer', 'path', order_path(o))))
    FROM orders o
    JOIN events e ON e.key = o.event_key
    WHERE o.id = mail.order_id AND order_status(status, expires_at, clock_timestamp()) = 'PENDING'
$$;
