-- What a payment page needs to know of an order, or no row. Only an order whose `state` is
-- `payable` is sent to a provider; every other value is a refusal in checkout.c.
CREATE OR REPLACE FUNCTION checkout_terms_of(p_order_id uuid)
RETURNS SETOF checkout_terms
LANGUAGE sql AS $$
    SELECT CASE WHEN present_status <> 'PENDING' THEN present_status
                WHEN o.office_payment = 'invoice' THEN 'invoice'
                WHEN NOT is_real(e) AND o.total > 0 THEN 'rehearsal'
                WHEN derived.closes_at <= clock_timestamp() THEN 'closing'
                WHEN CASE WHEN e.settings @> '{"names": {"required": true}}' THEN lacks_names(o) END
                    THEN 'names_missing'
                WHEN CASE WHEN o.exchange_of IS NOT NULL THEN exchange_is_stale(o) END THEN 'stale'
                ELSE 'payable'
           END,
           o.id, o.order_key, e.id, e.settings ->> 'name', o.total, o.currency,
           floor(1000 * extract(epoch FROM derived.closes_at))::bigint,
           o.language, receipt_lines(o, e.pricing)
    FROM orders o
    JOIN events e ON e.key = o.event_key,
    LATERAL (SELECT order_status(o.status, o.expires_at, clock_timestamp()) AS present_status,
                    pay_by(o.created_at, o.expires_at, o.total) AS closes_at) derived
    WHERE o.id = p_order_id
$$;
