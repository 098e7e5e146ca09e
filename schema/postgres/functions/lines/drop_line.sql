-- The last step of delete_line(): the few rows that remain go, and the id is remembered.
CREATE OR REPLACE FUNCTION drop_line(line lines)
RETURNS void
LANGUAGE sql AS $$
    INSERT INTO deleted_events (id, kind, created_at, map_version)
    SELECT line.id, line.kind, line.created_at, coalesce(event.map_version, 0)
    FROM (SELECT) one
    LEFT JOIN events event ON event.key = line.key
    WHERE event.key IS NULL OR is_real(event)
    ON CONFLICT (id) DO UPDATE SET map_version = excluded.map_version;

    -- Those of a tour, who were refused every hold. clear_event() has taken an event's.
    DELETE FROM customers WHERE scope_key = line.key AND line.kind = 'tour';
    DELETE FROM bars WHERE line_key = line.key;
    DELETE FROM requests WHERE line_key = line.key;
    DELETE FROM list_cursors WHERE line_key = line.key;
    DELETE FROM confirmations WHERE line_key = line.key;
    DELETE FROM list_rungs WHERE line_key = line.key;
    DELETE FROM codes WHERE line_key = line.key;
    DELETE FROM payment_conflicts WHERE event_key = line.key;
    DELETE FROM stock_counts WHERE event_key = line.key;
    DELETE FROM sections WHERE event_key = line.key;
    DELETE FROM pools WHERE event_key = line.key;
    DELETE FROM lines WHERE key = line.key;
$$;
