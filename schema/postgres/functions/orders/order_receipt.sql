-- The receipt that an order's page, its mail and its PDF all show, or null if it was never paid.
-- It only adds up what was stored, and names the event, the seller and the tiers as they were at
-- the payment. So nothing but a refund or a reversal changes it.
CREATE OR REPLACE FUNCTION order_receipt(the_order orders)
RETURNS json
LANGUAGE plpgsql
SET enable_seqscan = off
SET timezone = 'UTC' -- so that the event's zone lasts only for this call
AS $$
DECLARE
    payment payments;
    event events;
    former former_settings;
    is_test boolean;
    parts record;
    returned record;
BEGIN
    SELECT * INTO payment FROM payments WHERE order_id = the_order.id::text AND outcome = 'applied';
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    SELECT * INTO STRICT event FROM events WHERE key = the_order.event_key;
    PERFORM set_config('timezone', current_zone_name(event.settings ->> 'timeZone'), true);

    SELECT * INTO former
    FROM former_settings
    WHERE event_key = event.key AND replaced_at > payment.received_at
    ORDER BY replaced_at
    LIMIT 1;
    IF NOT FOUND THEN
        former.name := event.settings ->> 'name';
        former.seller := event.settings -> 'seller';
        former.pricing := event.pricing;
    END IF;

    is_test := NOT is_real(event) OR payment.provider = 'demo';
    IF payment.provider = 'stripe' THEN -- the id of a session says which kind of key made it
        is_test := EXISTS (SELECT FROM stripe_sessions
                           WHERE order_id = the_order.id AND starts_with(id, 'cs_test_'));
    END IF;

    SELECT sum(face_value) AS face_value, sum(discount) AS discount, sum(fee) AS fee, sum(tax) AS tax
    INTO parts
    FROM paid_lines(the_order);

    -- A refund's amount leaves out a fee that was kept, and whatever a reversal gave back already.
    SELECT coalesce(json_agg(json_build_object('kind', kind, 'date', at::date, 'amount', amount,
                                               'feeKept', kept)
                             ORDER BY at), '[]') AS list,
           coalesce(sum(amount), 0) AS amount
    INTO returned
    FROM (SELECT 'refunded', created_at, amount, kept FROM refunds WHERE payment_id = payment.id
          UNION ALL
          SELECT 'reversed', max(received_at), taken_back(payment), 0
          FROM reversals
          WHERE payment_id = payment.id AND restored_at IS NULL
          HAVING count(*) > 0) entry (kind, at, amount, kept)
    WHERE amount > 0;

    RETURN json_build_object(
        'number', the_order.receipt_number,
        'reference', order_reference(the_order.serial),
        'paidAt', rfc3339(payment.received_at),
        'date', payment.received_at::date,
        'paidBy', payment.provider,
        'test', is_test,
        'seller', former.seller,
        'eventName', former.name,
        'currency', the_order.currency,
        'lines', receipt_lines(the_order, former.pricing),
        'faceValue', parts.face_value,
        'discount', parts.discount,
        'code', the_order.promo_code,
        'fee', parts.fee,
        'tax', CASE WHEN (the_order.tax).name IS NOT NULL
                    THEN to_jsonb(the_order.tax) || jsonb_build_object('amount', parts.tax) END,
        'total', the_order.total,
        'refunds', returned.list,
        'net', the_order.total - returned.amount);
END
$$;
