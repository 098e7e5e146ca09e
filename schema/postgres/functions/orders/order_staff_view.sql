-- An order as the operator sees it: with its buyer, payments, refunds, reversals, mails and scans.
CREATE OR REPLACE FUNCTION order_staff_view(the_order orders)
RETURNS json
LANGUAGE sql AS $$
    SELECT (order_for_role(
                order_json(the_order, (SELECT id FROM events WHERE key = the_order.event_key))::jsonb)
            || jsonb_strip_nulls(jsonb_build_object(
        'name', the_order.office_name,
        'note', the_order.office_note,
        'paymentReference', the_order.office_reference))
            || jsonb_build_object(
        'customerId', id,
        'guest', is_guest,
        'needsNames', (SELECT settings #> '{names,required}' FROM events WHERE key = the_order.event_key),
        'eventName', (SELECT settings -> 'name' FROM events WHERE key = the_order.event_key),
        'timeZone', (SELECT settings -> 'timeZone' FROM events WHERE key = the_order.event_key),
        'createdAt', rfc3339(the_order.created_at),
        'payments', ARRAY(SELECT json_build_object(
                              'paymentId', p.id, 'provider', provider, 'amount', amount,
                              'currency', currency, 'outcome', outcome, 'reason', reason,
                              'receivedAt', rfc3339(received_at))
                          FROM payments p
                          WHERE order_id = ANY (order_ids)
                            AND (outcome = 'applied' OR outcome <> 'applied') -- an index each
                          ORDER BY received_at),
        'refunds', ARRAY(SELECT refund_json(refunds)
                         FROM refunds
                         WHERE order_id = ANY (order_ids)
                           AND (amount > 0 OR reason NOT IN ('voided', 'reversed')
                                              AND (withheld > 0 OR (whole_refund(id)).amount = 0))
                         ORDER BY created_at),
        'reversals', ARRAY(SELECT reversal_json(reversals)
                           FROM reversals
                           WHERE order_id = ANY (order_ids)
                           ORDER BY received_at),
        'voids', ARRAY(SELECT json_build_object(
                           'refundId', r.id, 'ticketIds', array_agg(t.id ORDER BY t.line),
                           'cause', r.reason, 'reason', r.note, 'voidedAt', rfc3339(r.created_at))
                       FROM tickets t
                       JOIN refunds r ON r.id = t.refund_id
                       WHERE t.order_id = the_order.id
                       GROUP BY r.id
                       ORDER BY r.created_at),
        'replacedTickets', ARRAY(SELECT json_build_object('ticketId', t.id,
                                                          'replacedAt', rfc3339(replaced_at))
                                 FROM tickets t
                                 WHERE order_id = the_order.id AND replaced_at < 'infinity'
                                 ORDER BY replaced_at, line),
        'keptOffSale', ARRAY(SELECT id
                             FROM tickets
                             WHERE order_id = the_order.id AND status = 'void' AND used_at IS NOT NULL
                               AND (SELECT blocked FROM places WHERE key = place_key)
                             ORDER BY line),
        'scans', order_scans(the_order.id),
        'mails', ARRAY(SELECT jsonb_build_object('kind', kind, 'status', status,
                                                 'sentAt', rfc3339(sent_at))
                              || jsonb_strip_nulls(jsonb_build_object('transferId', transfer_id))
                       FROM mails
                       WHERE order_id = the_order.id
                       ORDER BY created_at)))::json
    FROM customers,
         -- The money of its changes of slot is shown with its own.
         LATERAL (SELECT the_order.id::text || ARRAY(SELECT x.id::text FROM exchanges x
                                                     WHERE order_id = the_order.id) AS order_ids) payers
    WHERE key = the_order.customer_key
$$;
