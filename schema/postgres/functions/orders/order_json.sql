-- An order as the API shows it. hold() writes a new one's without reading it back.
CREATE OR REPLACE FUNCTION order_json(the_order orders, event_id text)
RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    state constant text := order_status(the_order.status, the_order.expires_at, clock_timestamp());
    items constant order_item[] := ARRAY(
        SELECT order_item_of(order_lines, (SELECT tier_name(pricing, tier, the_order.language)
                                           FROM events
                                           WHERE key = the_order.event_key AND tier IS NOT NULL))
        FROM order_lines
        WHERE order_id = the_order.id
        ORDER BY line);
    reference constant text := order_reference(the_order.serial);
    codes_at constant timestamptz := CASE WHEN state = 'PAID' THEN codes_due_at(the_order) END;
    names constant text[] := names_of(the_order.id);
    receipt json;
    issued json[] := '{}';
    last_payment json;
    announcements jsonb;
    document json;
BEGIN
    IF state IN ('PAID', 'REFUNDED') THEN
        issued := ARRAY(
            SELECT to_json(ticket)
            FROM (SELECT id AS "ticketId", status,
                         CASE WHEN transfer_id IS NULL AND codes_at IS NULL THEN code END AS code,
                         rfc3339(used_at) AS "usedAt",
                         voided_as(refund_id) AS "voidedAs",
                         transfer_id AS "transferId",
                         ticket_reference(reference, line) AS reference
                  FROM tickets
                  WHERE order_id = the_order.id AND replaced_at = 'infinity'
                  ORDER BY line) ticket);
        receipt := order_receipt(the_order);
    ELSIF state IN ('EXPIRED', 'CANCELLED') THEN
        -- So that a page can say why an order came to nothing. Money owed comes first.
        SELECT json_build_object('outcome', state_now, 'reason', reason) INTO last_payment
        FROM payments,
             LATERAL (SELECT CASE WHEN status = 'failed' THEN outcome
                                  WHEN taken_back(payments) >= greatest(amount, 1) THEN 'reversed'
                                  ELSE 'refundDue'
                             END) present (state_now)
        WHERE order_id = the_order.id::text AND outcome <> 'applied' AND outcome <> 'ignored'
        ORDER BY state_now = 'refundDue' DESC, received_at DESC
        LIMIT 1;
    END IF;

    document := to_json((the_order.id, the_order.order_key, event_id, state, the_order.total,
                    the_order.currency, rfc3339(the_order.expires_at), items, issued,
                    last_payment,
                    rfc3339(pay_by(the_order.created_at, the_order.expires_at, the_order.total)),
                    the_order.email, the_order.tax, the_order.promo_code, reference,
                    receipt)::order_document);
    IF state = 'PAID' THEN
        document := document::jsonb || jsonb_build_object(
            'may', (SELECT order_options(the_order, e) FROM events e WHERE key = the_order.event_key));
    END IF;
    IF state IN ('PAID', 'REFUNDED') THEN
        document := document::jsonb || returns_json(the_order.id) || jsonb_build_object('transfers', ARRAY(
            SELECT transfer_json(t) FROM transfers t WHERE order_id = the_order.id ORDER BY created_at));
    END IF;
    IF state <> 'PENDING' AND cancellation_of(the_order.event_key, the_order.pool_key) IS NOT NULL THEN
        document := document::jsonb || jsonb_build_object(
            'cancelled', cancellation_json(cancellation_of(the_order.event_key, the_order.pool_key)));
    END IF;
    announcements := CASE WHEN state = 'PAID' THEN announcements_of(the_order) END;
    IF announcements IS NOT NULL THEN
        document := document::jsonb || jsonb_build_object('announcements', announcements);
    END IF;
    IF names IS NOT NULL THEN
        document := document::jsonb || jsonb_build_object('names', names);
    END IF;
    IF is_offer(the_order) THEN
        document := document::jsonb || '{"isOffer": true}';
    END IF;
    IF codes_at IS NOT NULL THEN
        document := document::jsonb || jsonb_build_object('codesAt', rfc3339(codes_at));
    END IF;
    IF the_order.exchange_of IS NOT NULL THEN
        document := document::jsonb || jsonb_build_object('exchangeOf', the_order.exchange_of);
    ELSIF the_order.pool_key IS NOT NULL AND state IN ('PAID', 'REFUNDED') THEN
        document := document::jsonb || exchanges_json(the_order);
    END IF;
    IF the_order.office_payment = 'invoice' THEN
        RETURN document::jsonb || jsonb_build_object('payment', 'invoice',
                                                     'dueAt', document -> 'expiresAt',
                                                     'payBy', document -> 'expiresAt');
    ELSIF the_order.office_payment IS NOT NULL THEN
        RETURN document::jsonb || jsonb_build_object('payment', the_order.office_payment);
    END IF;
    RETURN document;
END
$$;
