-- Changes slots, all or none. `p` is the request, checked; its `prices` are a merge patch. Orders keep
-- the prices that they were held at.
--
-- outcome: changed (body: the slots, or for a range how many are now different), no_tier,
-- too_many_tiers, too_many_slots, capacity_in_use (body: the slot that has more held or sold),
-- slot_cancelled (all that it would open are), or one of lock_slots().
CREATE OR REPLACE FUNCTION change_slots(
    p_event_id text, p_slot_or_date text, p jsonb, OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan -- for one slot or for thousands
AS $$
DECLARE
    max_tiers constant integer := 32;
    event constant events := lock_stock(p_event_id);
    new_capacity constant integer := p ->> 'capacity';
    price_patch constant jsonb := coalesce(p -> 'prices', '{}');
    chosen record;
    slots pools[];
    keys integer[];
    slot pools;
BEGIN
    chosen := lock_slots(event.key, p_slot_or_date, p);
    slots := chosen.slots;
    keys := ARRAY(SELECT key FROM unnest(slots));
    body := chosen.particulars;

    SELECT CASE
        WHEN chosen.refusal IS NOT NULL THEN chosen.refusal
        WHEN p @> '{"closed": false}' AND (SELECT count(cancelled_by) = count(*) FROM unnest(slots))
        THEN 'slot_cancelled'
        WHEN min(tier_count) = 0 THEN 'no_tier'
        WHEN max(tier_count) > max_tiers THEN 'too_many_tiers'
        WHEN slots_too_many(event.key, 0, (SELECT sum(new_capacity - capacity) FROM unnest(slots)))
        THEN 'too_many_slots'
    END
    INTO outcome
    FROM (SELECT DISTINCT prices FROM unnest(slots)) lists,
         LATERAL (SELECT count(*) AS tier_count
                  FROM jsonb_object_keys(jsonb_strip_nulls(prices || price_patch))) merged;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    -- Only a slot that must lose rows needs more than the update below.
    FOR slot IN SELECT * FROM unnest(slots) WHERE capacity - unmade > new_capacity LOOP
        IF NOT resize_pool(slot, new_capacity) THEN
            outcome := 'capacity_in_use';
            body := slot_json(slot, clock_timestamp(), true);
            RAISE 'undo the slots before this one' USING ERRCODE = 'OS002';
        END IF;
    END LOOP;

    UPDATE pools
    SET prices = jsonb_strip_nulls(prices || price_patch),
        price_version = price_version + (prices <> jsonb_strip_nulls(prices || price_patch))::integer,
        capacity = coalesce(new_capacity, capacity),
        unmade = unmade + coalesce(new_capacity - capacity, 0),
        closed = coalesce((p ->> 'closed')::boolean, closed) OR cancelled_by IS NOT NULL,
        sales_end_at = coalesce(
            last_entry_at - make_interval(mins => (p ->> 'cutoffMinutes')::integer), sales_end_at)
    WHERE key = ANY (keys);

    PERFORM stock_changed(event.key);
    PERFORM record_slot_changes(p_event_id, slots);
    outcome := 'changed';
    IF p_slot_or_date IS NULL THEN
        SELECT json_build_object('changed', count(*)) INTO body
        FROM unnest(slots) was
        JOIN pools ON pools.key = was.key
        WHERE (pools.capacity, pools.prices, pools.closed, pools.sales_end_at)
              <> (was.capacity, was.prices, was.closed, was.sales_end_at);
    ELSE
        SELECT json_agg(slot_json(pools, clock_timestamp(), true) ORDER BY name) INTO body
        FROM pools
        WHERE key = ANY (keys);
        body := CASE WHEN p_slot_or_date = (slots[1]).name THEN body -> 0
                     ELSE json_build_object('slots', body)
                END;
    END IF;
EXCEPTION WHEN SQLSTATE 'OS002' THEN
    RETURN;
END
$$;
