-- Records that someone was let in, and uses their ticket, if they had one. The caller has locked the
-- ticket, and has called lock_for_entry() if it may be void.
CREATE OR REPLACE FUNCTION let_in(
    p_event_key integer, INOUT ticket tickets, p_scan_id text, p_at timestamptz, p_gate text,
    p_way text, p_result text)
LANGUAGE plpgsql AS $$
BEGIN
    -- A scan that was undone may be made again under its id.
    DELETE FROM scans WHERE ticket_id = ticket.id AND scan_id = p_scan_id AND undone_at IS NOT NULL;
    INSERT INTO scans (event_key, ticket_id, scan_id, at, received_at, gate, staff_name, way, result)
    VALUES (p_event_key, ticket.id, coalesce(p_scan_id, gen_random_uuid()::text), p_at,
            clock_timestamp(), p_gate, to_jsonb(acting_staff()) ->> 'name', p_way, p_result)
    ON CONFLICT DO NOTHING;

    -- The refund put the place on sale, not knowing that someone is in it: see void_tickets(). If
    -- it has been taken since, it stays its new owner's.
    IF ticket.status = 'void' AND ticket.used_at IS NULL THEN
        UPDATE places
        SET blocked = true, blocked_by_operator = true
        WHERE key = ticket.place_key
          AND place_status(blocked, held_until, clock_timestamp()) = 'AVAILABLE';
        UPDATE orders SET changed_at = clock_timestamp() WHERE id = ticket.order_id; -- for stock()
    END IF;

    UPDATE tickets SET used_at = least(used_at, p_at) WHERE id = ticket.id RETURNING * INTO ticket;
    PERFORM end_returns(ticket.order_id, ARRAY[ticket.id]);
END
$$;
