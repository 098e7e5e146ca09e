-- All that a friend's link shows: the places that are offered, and once they are accepted, a ticket
-- for each. It has nothing of the buyer, of money, or of the order's other tickets.
CREATE OR REPLACE FUNCTION friend_view(transfer transfers)
RETURNS json
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    state constant text := transfer_status(transfer);
    the_order orders;
    event events;
    codes_at timestamptz;
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = transfer.order_id;
    SELECT * INTO event FROM events WHERE key = the_order.event_key;
    codes_at := codes_due_at(the_order);

    RETURN (
        SELECT json_build_object(
            'transferId', transfer.id,
            'eventId', event.id,
            'status', state,
            'until', CASE WHEN state = 'offered' THEN transfer_terms(the_order, event) -> 'until' END,
            'needsNames', (event.settings #> '{names,required}' = 'true') IS TRUE,
            'mayName', CASE WHEN state = 'accepted' THEN naming_terms(the_order, event, transfer.id) END,
            'cancelled', cancellation_json(cancellation_of(event.key, the_order.pool_key)),
            'codesAt', rfc3339(codes_at),
            'announcements', CASE WHEN bool_or(t.status = 'valid') AND state = 'accepted'
                                  THEN announcements_of(the_order) END,
            'items', coalesce(json_agg(json_build_object(
                'seat', seat, 'section', section, 'row', row_label, 'number', number, 'slot', slot,
                'tier', tier, 'tierName', tier_name(event.pricing, tier, transfer.language))
                ORDER BY line), '[]'),
            'tickets', coalesce(json_agg(json_build_object(
                'ticketId', t.id,
                'reference', ticket_reference(order_reference(the_order.serial), line),
                'status', t.status,
                'code', CASE WHEN codes_at IS NULL THEN t.code END,
                'name', named.name,
                'usedAt', rfc3339(t.used_at),
                'voidedAs', CASE WHEN t.status = 'void' THEN 'cancelled' END)
                ORDER BY line) FILTER (WHERE state = 'accepted'), '[]'))
        FROM tickets t
        JOIN order_lines USING (order_id, line)
        LEFT JOIN ticket_names named USING (order_id, line)
        WHERE order_id = the_order.id
          AND CASE state WHEN 'offered' THEN t.id = ANY (transfer.ticket_ids)
                         WHEN 'accepted' THEN t.transfer_id = transfer.id AND t.replaced_at = 'infinity'
              END);
END
$$;
