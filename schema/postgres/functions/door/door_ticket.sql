-- A ticket as the door sees it, without its code or its buyer. Null if it has no id.
CREATE OR REPLACE FUNCTION door_ticket(ticket tickets)
RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT json_build_object(
            'ticketId', ticket.id,
            'reference', ticket_reference(order_reference(o.serial), l.line),
            'digest', left(encode(sha256(ticket.code::bytea), 'hex'), 32),
            'seat', seat, 'section', l.section, 'row', row_label, 'number', number,
            'slot', l.slot,
            'slotStartsAt', rfc3339(pool.starts_at),
            'lastEntryAt', rfc3339(pool.last_entry_at),
            'tier', l.tier,
            'tierName', (SELECT named.name FROM unnest((e.pricing).tiers) named
                         WHERE named.id = l.tier),
            'usedAt', rfc3339(ticket.used_at),
            'gate', (SELECT gate FROM scans
                     WHERE ticket_id = ticket.id AND at = ticket.used_at AND undone_at IS NULL
                     LIMIT 1),
            'voidedAs', coalesce(ticket_voided_as(ticket), CASE
                WHEN cancellation_of(o.event_key, o.pool_key) IS NOT NULL THEN 'cancelled' END))
        FROM order_lines l
        JOIN orders o ON o.id = l.order_id
        JOIN events e ON e.key = o.event_key
        LEFT JOIN pools pool ON pool.key = o.pool_key
        WHERE l.order_id = ticket.order_id AND l.line = ticket.line);
END
$$;
