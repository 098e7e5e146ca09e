-- Holds places for a waiting request, in the first of its choices that has room, and mails the offer.
-- The caller has the advisory lock 7036 of the event, or of its tour. `p_drawn` is for a ballot's draw,
-- which comes before its lists begin. `p_passed` are earlier requests that have been tried in vain.
-- With `p_mailed_by`, the mail is one of many, and the time to pay runs from when it should have gone.
--
-- Returns offered, no_fit, ineligible (barred, over the limit, or no longer waiting) or busy. After
-- busy, commit, and start again from the first party: this one must not be passed over.
--
-- Several offers in one transaction break the lock order. So this waits for no lock as long as it takes
-- PostgreSQL to look for a deadlock, and a fan's transaction is never the one that fails.
CREATE OR REPLACE FUNCTION make_offer(
    request requests, p_request_id text, p_drawn boolean DEFAULT false, p_passed bigint[] DEFAULT '{}',
    p_mailed_by timestamptz DEFAULT NULL)
RETURNS text
LANGUAGE plpgsql
SET lock_timeout = '100ms'
AS $$
DECLARE
    the_id constant uuid := gen_random_uuid();
    at constant timestamptz := clock_timestamp();
    result text := 'no_fit';
    choice text;
    event events;
    slot pools;
    tier record;
    held record;
    stored record;
BEGIN
    -- By its key alone: a plan made while the list was short would read all who wait.
    SELECT state, changed_at INTO stored FROM requests WHERE key = request.key FOR NO KEY UPDATE;
    IF stored.state IS DISTINCT FROM 'waiting' THEN
        RETURN 'ineligible';
    ELSIF stored.changed_at <> request.changed_at THEN
        RETURN 'busy';
    END IF;

    FOREACH choice IN ARRAY request.choices LOOP
        SELECT * INTO event FROM events WHERE key = substring(choice FROM '^\d+')::integer;
        SELECT * INTO slot FROM pools
        WHERE event_key = event.key AND is_slot AND name = substring(choice FROM '^\d+@(.*)');
        CONTINUE WHEN NOT p_drawn AND NOT EXISTS (
            SELECT FROM waiting_lists
            WHERE event_key = event.key AND pool_key = coalesce(slot.key, 0) AND offers_from <= at AND NOT is_ending);
        SELECT * INTO tier FROM offered_tier(event.pricing, slot);
        CONTINUE WHEN event.key IS NULL OR tier.price > request.max_price;

        held := hold_with_returns(jsonb_strip_nulls(jsonb_build_object(
            'eventId', event.id, 'tourId', CASE WHEN event.tour_key IS NOT NULL THEN tour_of(event.key) END,
            'customerId', request.customer_id, 'isGuest', request.is_guest,
            'email', request.email, 'language', request.language,
            'quantity', request.quantity, 'accessible', request.accessible, 'maxPrice', request.max_price,
            'sections', nullif(ARRAY[substring(choice FROM '^\d+:(.*)')], '{NULL}'),
            'slot', slot.name,
            'tiers', CASE WHEN tier.id IS NOT NULL THEN jsonb_build_object(tier.id, request.quantity) END,
            'orderId', the_id, 'orderKey', replace(gen_random_uuid()::text, '-', ''),
            'idempotencyKey', format('offer:%s:%s', request.key, the_id), 'mayCreate', true, 'wait', true,
            'offerUntil', offer_deadline(event, slot, greatest(at, p_mailed_by)),
            'offerPlace', request.place, 'offerPassed', p_passed)));

        IF held.outcome = 'created' THEN
            UPDATE requests SET state = 'offered', order_id = the_id, changed_at = clock_timestamp()
            WHERE key = request.key;
            INSERT INTO mails (order_id, kind, about, request_id, is_bulk)
            SELECT the_id, 'offer', the_id, p_request_id, p_mailed_by IS NOT NULL WHERE is_real(event);
            PERFORM publish_change('offered', event.key, the_id, NULL, p_request_id);
            RETURN 'offered';
        ELSIF held.outcome IN ('limit_exceeded', 'barred') THEN
            result := 'ineligible'; -- a bar may be for one night only
        ELSIF held.outcome NOT IN ('not_enough_places', 'not_on_sale', 'slot_not_on_sale', 'no_event', 'needs_slot',
                                   'unknown_section', 'unknown_slot', 'unknown_tier', 'tier_rule') THEN
            RETURN 'busy';
        END IF;
    END LOOP;
    RETURN result;
EXCEPTION WHEN lock_not_available THEN
    RETURN 'busy';
END
$$;
