-- A page of the list by which a device decides offline, or of its changes. Null if there is no such
-- event.
--
-- Transactions commit out of order, so a cursor that was a time or a serial number would pass over
-- a change that commits late. This one is a snapshot, `since`: the set of transactions that the
-- device has heard of. A round sends the rows last changed by any other transaction. It takes a new
-- snapshot, `upto`, before its first page, and ends by making that the cursor. So whatever commits
-- during a round is in the next, and a transaction that stays open holds back no other.
--
-- A cursor is `generation.since`, and in mid-round `generation.since.upto.changed_by.code_hash`.
CREATE OR REPLACE FUNCTION door_list(p_event_id text, p_after text, p_limit integer)
RETURNS json
LANGUAGE plpgsql
-- A page walks the index and stops, whatever the statistics say of a new event.
SET enable_seqscan = off
SET enable_bitmapscan = off
SET enable_sort = off
SET enable_hashjoin = off
SET enable_mergejoin = off
SET jit = off
AS $$
DECLARE
    nothing constant text := '1:1:'; -- the snapshot that a whole list starts from
    max_snapshot_size constant integer := 900;
    part text[] := string_to_array(translate(p_after, '_-', ':,'), '.');
    upto pg_snapshot := pg_current_snapshot();
    now constant timestamptz := clock_timestamp();
    event events;
    generation text;
    is_restart boolean;
    since pg_snapshot;
    last_change xid8;
    last_hash bytea;
    is_whole boolean;
    ceiling xid8 := pg_snapshot_xmax(upto);
    slots_from timestamptz;
    page record;
BEGIN
    SELECT * INTO event FROM events WHERE id = p_event_id;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    -- A cancellation changes no row of the list at first, so it has every device start again. The
    -- event is read once more, so that it is no older than that count.
    generation := door_generation(event.key)
                  || (SELECT count(*) FROM changes WHERE event_key = event.key AND kind = 'cancel');
    SELECT * INTO event FROM events WHERE key = event.key;

    -- A cursor must fit in a URL. Forgetting what committed after the oldest open transaction only
    -- makes some rows come twice.
    IF length(upto::text) > max_snapshot_size THEN
        upto := format('%1$s:%1$s:', pg_snapshot_xmin(upto));
    END IF;

    BEGIN
        IF part[1] = generation AND cardinality(part) IN (2, 5) THEN
            SELECT part[2]::pg_snapshot, coalesce(part[3]::pg_snapshot, upto), part[4]::xid8,
                   decode(part[5], 'hex')
            INTO since, upto, last_change, last_hash;
        END IF;
    EXCEPTION WHEN data_exception THEN
        NULL; -- a damaged cursor starts again, or its device would be stuck with it
    END;
    is_restart := since IS NULL;
    since := coalesce(since, nothing::pg_snapshot);
    is_whole := since::text = nothing;
    -- Rows from a restored dump can have ids that this server has yet to reach. They belong in a
    -- whole list, but must not come again with every round.
    IF is_whole THEN
        ceiling := '9223372036854775807';
    END IF;

    -- Two days is longer than any grace.
    SELECT least(min(starts_at) FILTER (WHERE last_entry_at > now - interval '2 days'),
                 now - interval '2 days')
    INTO slots_from
    FROM pools
    WHERE event_key = event.key AND is_slot
    HAVING count(*) > 0;

    WITH changed AS MATERIALIZED (
        SELECT changed_by, code_hash, ticket_id, starts_at, last_entry_at,
               CASE WHEN slot.is_slot THEN slot.cancelled_by ELSE event.cancelled_by END AS cancelled_by
        FROM door_list d
        LEFT JOIN pools slot ON slot.key = d.pool_key
        WHERE d.event_key = event.key
          AND (changed_by, code_hash)
              > (coalesce(last_change, pg_snapshot_xmin(since)), coalesce(last_hash, ''))
          AND changed_by < ceiling
          AND NOT pg_visible_in_snapshot(changed_by, since)
          AND (is_whole AND starts_at < slots_from) IS NOT TRUE
        ORDER BY changed_by, code_hash
        LIMIT p_limit
    )
    SELECT (SELECT coalesce(array_to_json(array_agg(json_build_array(
                       encode(substr(code_hash, 1, 16), 'hex'),
                       CASE WHEN (t).status = 'void' THEN ticket_voided_as(t)
                            WHEN cancelled_by IS NOT NULL THEN 'cancelled' END,
                       floor(date_part('epoch', used_at))::bigint,
                       CASE WHEN used_at IS NOT NULL
                            THEN (SELECT gate FROM scans
                                  WHERE ticket_id = (t).id AND at = used_at AND undone_at IS NULL
                                  LIMIT 1) END,
                       tier, section, row_label, number, seat,
                       date_part('epoch', starts_at)::bigint,
                       date_part('epoch', nullif(last_entry_at, 'infinity'))::bigint))), '[]')
            -- OFFSET 0 fixes the order of the joins, also in a plan from when the tables were empty.
            FROM changed,
                 LATERAL (SELECT tickets AS t, used_at, tier, section, row_label, number, seat
                          FROM tickets JOIN order_lines USING (order_id, line)
                          WHERE id = changed.ticket_id
                          OFFSET 0) ticket) AS tickets,
           (SELECT concat_ws('.', changed_by, encode(code_hash, 'hex'))
            FROM changed
            ORDER BY changed_by, code_hash
            OFFSET p_limit - 1) AS position -- null unless the page is full
    INTO page;

    RETURN json_build_object(
        'tickets', page.tickets,
        'cursor', translate(concat_ws('.', generation,
                                      CASE WHEN page.position IS NOT NULL THEN since END, upto,
                                      page.position), ':,', '_-'),
        'more', page.position IS NOT NULL,
        'restart', is_restart,
        'serverTime', rfc3339(clock_timestamp()),
        'event', json_build_object(
            'id', event.id,
            'name', event.settings -> 'name',
            'timeZone', event.settings -> 'timeZone',
            'startsAt', event.settings -> 'startsAt',
            'entryGraceMinutes', event.settings -> 'entryGraceMinutes',
            'tierNames', (SELECT coalesce(json_object_agg(id, name), '{}')
                          FROM unnest((event.pricing).tiers)
                          WHERE name IS NOT NULL),
            'slotsFrom', rfc3339(slots_from),
            'countFrom', CASE WHEN slots_from IS NOT NULL THEN rfc3339(
                date_trunc('day', now, current_zone_name(event.settings ->> 'timeZone'))) END),
        'keys', ticket_keys_json() -> 'keys');
END
$$;
