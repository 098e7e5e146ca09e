-- Which tickets of a paid order their holder may name now: {until, items}, or null if none. The
-- `items` count from 0 among those on the holder's page, and `until` is when the first of them closes.
--
-- A new name gives a ticket away as well as a transfer does. So unless `names.until` says otherwise,
-- a name can change only while transfers are open. A ticket that never had one may get it until the start.
CREATE OR REPLACE FUNCTION naming_terms(
    the_order orders, event events, p_transfer_id uuid DEFAULT NULL)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    set_end timestamptz;
    first_name_end timestamptz;
    change_end timestamptz;
BEGIN
    IF NOT event.settings @> '{"names": {"required": true}}' THEN
        RETURN NULL;
    END IF;
    set_end := from_rfc3339(event.settings #>> '{names,until}');
    first_name_end := coalesce(set_end, (SELECT starts_at FROM pools WHERE key = the_order.pool_key),
                               from_rfc3339(event.settings ->> 'startsAt'), 'infinity');
    change_end := coalesce(set_end, CASE
        WHEN event.settings @> '{"transfers": {"enabled": true}}'
        THEN least(first_name_end, from_rfc3339(event.settings #>> '{transfers,until}'))
        ELSE '-infinity'
    END);
    -- A ticket that a friend gives back has no name, which must not open the way again.
    IF EXISTS (SELECT FROM transfers WHERE order_id = the_order.id AND status IN ('accepted', 'returned')) THEN
        first_name_end := change_end;
    END IF;

    RETURN (
        SELECT jsonb_build_object('until', rfc3339(nullif(min(ends_at), 'infinity')),
                                  'items', array_agg(item ORDER BY item))
        FROM (SELECT row_number() OVER (ORDER BY line) - 1 AS item, status, used_at, transfer_id,
                     CASE WHEN name IS NULL THEN first_name_end ELSE change_end END AS ends_at
              FROM tickets
              LEFT JOIN ticket_names USING (order_id, line)
              WHERE order_id = the_order.id AND replaced_at = 'infinity'
                AND (p_transfer_id IS NULL OR transfer_id = p_transfer_id)) shown
        WHERE status = 'valid' AND used_at IS NULL AND transfer_id IS NOT DISTINCT FROM p_transfer_id
          AND ends_at > clock_timestamp()
        HAVING count(*) > 0);
END
$$;
