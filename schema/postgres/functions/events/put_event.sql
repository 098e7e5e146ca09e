-- Stores an event's settings, which the caller has checked against the version that it read
-- (null for a new event).
--
-- outcome: created, replaced, stale (read again), frozen, unknown_zone, one of claim_line_id()'s,
-- being_deleted, has_slots (whose times the zone has fixed), tour_has_line, tour_has_currency,
-- misplaced_tier or exposed_tier (particulars: what those functions give).
-- warnings: is_over (its own dates have closed the sale), new_currency, opens_with_tour,
-- nobody_told (of a new date).
CREATE OR REPLACE FUNCTION put_event(
    p_id text,
    p_version_read bigint,
    p_settings jsonb,
    p_line_settings jsonb,
    p_opens_ms bigint,
    p_closes_ms bigint,          -- of saleClosesAt, if there is one
    p_fresh_seed bytea,
    p_must_be_untouched boolean, -- the change is allowed only until someone joins or orders
    p_is_real boolean DEFAULT true,
    OUT outcome text,
    OUT particulars json,
    OUT warnings text[])
LANGUAGE plpgsql AS $$
DECLARE
    stored events;
    event events;
    is_repriced boolean;
    is_draft constant boolean := p_settings @> '{"published": false}';
    goes_public boolean;
    zone constant text := p_settings ->> 'timeZone';
BEGIN
    IF zone <> 'UTC'
            AND NOT EXISTS (SELECT FROM pg_timezone_names WHERE name = current_zone_name(zone)) THEN
        outcome := 'unknown_zone';
        particulars := '"timeZone"';
        RETURN;
    END IF;

    event.settings := p_settings;
    event.currency := p_settings ->> 'currency';
    event.pricing := pricing_of(p_settings);
    event.max_per_customer := p_settings ->> 'maxPerCustomer';
    event.hold_seconds := p_settings ->> 'holdSeconds';
    event.has_queue := p_settings #>> '{queue,enabled}';
    event.opens_at := to_timestamp(p_opens_ms / 1000.0);
    event.has_list := p_settings @> '{"waitlist": {"enabled": true}}';

    IF p_version_read IS NULL THEN
        outcome := coalesce(claim_line_id(p_id, 'event', p_is_real), 'created');
        IF outcome <> 'created' THEN
            RETURN;
        END IF;
        event.closes_at := coalesce(to_timestamp(p_closes_ms / 1000.0), event_end(event));
        INSERT INTO events (id, settings, line_settings, draw_seed, currency, pricing,
                            max_per_customer, hold_seconds, has_queue, opens_at, closes_at,
                            has_list, hidden_since, map_version)
        VALUES (p_id, p_settings, p_line_settings, p_fresh_seed, event.currency, event.pricing,
                event.max_per_customer, event.hold_seconds, event.has_queue, event.opens_at,
                event.closes_at, event.has_list, CASE WHEN is_draft THEN timestamptz '-infinity' END,
                -- Cached maps name an event by its id, which a deleted event may have had.
                coalesce((SELECT map_version + 1 FROM deleted_events WHERE id = p_id AND p_is_real), 0));
        PERFORM continue_deleted_line(p_id) WHERE p_is_real;
        PERFORM record_action('event.create', p_id, NULL, NULL, p_settings) WHERE p_is_real;
        warnings := ARRAY(SELECT 'is_over'
                          WHERE p_closes_ms IS NULL AND event.closes_at <= clock_timestamp());
        RETURN;
    END IF;

    -- Only then does a change wait for an import. If this reads wrongly, the version is stale too.
    is_repriced := event.pricing IS DISTINCT FROM (SELECT pricing FROM events WHERE id = p_id);
    IF p_must_be_untouched OR is_repriced THEN
        PERFORM lock_stock(p_id);
    END IF;
    IF p_must_be_untouched THEN
        -- Waits for the holds in flight, so that the check below sees their orders.
        PERFORM pg_advisory_xact_lock(7003, hashtext(p_id));
    END IF;
    SELECT * INTO stored FROM events WHERE id = p_id FOR NO KEY UPDATE;
    goes_public := stored.hidden_since IS NOT NULL AND NOT is_draft AND NOT stored.is_deleting;

    SELECT misplaced_tier(event.pricing, array_remove(array_agg(section), NULL),
                          array_agg(section) FILTER (WHERE accessible))
    INTO particulars
    FROM (SELECT name, false FROM sections WHERE event_key = stored.key
          UNION
          SELECT section, true FROM places
          WHERE event_key = stored.key AND pool_key IS NULL AND accessible
            AND p_settings @> '{"tiers": [{"accessible": true}]}' -- or else no seat is read
          UNION
          SELECT section, accessible FROM pools WHERE event_key = stored.key
         ) known (section, accessible)
    WHERE is_repriced;

    outcome := CASE
        WHEN stored.version IS DISTINCT FROM p_version_read THEN 'stale'
        WHEN stored.is_deleting AND is_real(stored) THEN 'being_deleted'
        WHEN p_must_be_untouched AND line_is_touched(stored) THEN 'frozen'
        WHEN stored.tour_key IS NOT NULL AND event.currency <> stored.currency
        THEN 'tour_has_currency'
        WHEN stored.tour_key IS NOT NULL
             AND (p_settings -> 'queue', p_settings -> 'guests', event.max_per_customer)
                 <> (stored.settings -> 'queue', stored.settings -> 'guests', stored.max_per_customer)
        THEN 'tour_has_line'
        WHEN zone <> stored.settings ->> 'timeZone'
             AND EXISTS (SELECT FROM pools WHERE event_key = stored.key AND is_slot)
        THEN 'has_slots'
        WHEN particulars IS NOT NULL THEN 'misplaced_tier'
        ELSE 'replaced'
    END;
    IF outcome = 'replaced' AND is_repriced THEN
        particulars := exposed_tier(stored, (event.pricing).tiers);
        outcome := CASE WHEN particulars IS NULL THEN outcome ELSE 'exposed_tier' END;
    END IF;
    IF outcome <> 'replaced' THEN
        particulars := CASE WHEN outcome = 'has_slots' THEN '"timeZone"' ELSE particulars END;
        RETURN;
    END IF;

    PERFORM keep_former_settings(stored, p_settings);
    PERFORM store_line(stored.key, p_settings, p_line_settings, p_opens_ms, p_fresh_seed);
    UPDATE events
    SET draw_seed = CASE WHEN goes_public THEN p_fresh_seed ELSE draw_seed END,
        hidden_since = CASE WHEN is_draft OR is_deleting
                            THEN coalesce(hidden_since, clock_timestamp()) END,
        -- Publishing starts a new line, as opening again does: see move_closing().
        line_reported = line_reported AND NOT goes_public,
        dead_up_to = CASE WHEN goes_public AND hidden_since > '-infinity'
                          THEN extract(epoch FROM clock_timestamp() - created_at) * 1000000
                          ELSE dead_up_to END,
        has_list = has_list OR event.has_list,
        currency = event.currency,
        pricing = event.pricing,
        -- The map and the stored count of the stock both have public prices.
        map_version = map_version + (is_repriced AND map_version > 0)::integer,
        stock_version = stock_version + is_repriced::integer,
        hold_seconds = event.hold_seconds
    WHERE key = stored.key
    RETURNING * INTO event;

    event.closes_at := coalesce(to_timestamp(p_closes_ms / 1000.0), event_end(event));
    PERFORM move_closing(event.key, event.closes_at);
    PERFORM follow_nights(event.tour_key);
    UPDATE waiting_lists
    SET is_ending = true
    WHERE event_key = event.key AND NOT event.awaits_ballot
      AND stored.settings #> '{waitlist,enabled}' > p_settings #> '{waitlist,enabled}';
    PERFORM wake_list(event.key);
    PERFORM record_action('event.update', p_id, NULL, stored.settings, p_settings);
    warnings := ARRAY[
        CASE WHEN event.cancelled_by IS NOT NULL THEN 'is_cancelled' END,
        CASE WHEN event.currency <> stored.currency
                  AND (stored.min_price IS NOT NULL OR stored.settings @? '$ ? (@.fees.perTicket > 0
                       || @.tiers[*].price > 0 || @.tiers[*].amountOff > 0)')
             THEN 'new_currency' END,
        CASE WHEN p_closes_ms IS NULL AND event.closes_at <= clock_timestamp() THEN 'is_over' END,
        CASE WHEN event.tour_key IS NOT NULL AND event.opens_at <> stored.opens_at
             THEN 'opens_with_tour' END,
        CASE WHEN from_rfc3339(p_settings ->> 'startsAt') <> from_rfc3339(stored.settings ->> 'startsAt')
                  AND NOT is_timed_entry(event.key)
                  AND EXISTS (SELECT FROM orders WHERE event_key = event.key AND status = 'PAID')
             THEN 'nobody_told' END];
END
$$;
