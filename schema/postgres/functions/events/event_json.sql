-- What anyone may know of an event, except its long texts: see show_event(). A night of a tour
-- shows the tour's line.
CREATE OR REPLACE FUNCTION event_json(event events, p_test_payments boolean)
RETURNS json
LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'id', event.id,
        'name', event.settings -> 'name',
        'currency', event.currency,
        'timeZone', event.settings -> 'timeZone',
        'venue', event.settings -> 'venue',
        'seller', event.settings -> 'seller',
        'picture', picture_path(event),
        'hasTerms', event.settings ->> 'terms' IS NOT NULL,
        'doorsAt', event.settings -> 'doorsAt',
        'startsAt', event.settings -> 'startsAt',
        'endsAt', event.settings -> 'endsAt',
        'postponed', postponement_json(event),
        'ballot', ballot_summary(coalesce(tour.key, event.key)),
        'tour', tour.id,
        'saleOpensAt', line -> 'saleOpensAt',
        'cancelled', cancellation_json(event.cancelled_by),
        'saleClosesAt', CASE WHEN event.cancelled_by IS NOT NULL
                             THEN jsonb_build_object('saleClosesAt', rfc3339(event.closes_at))
                             WHEN tour.closes_at < event.closes_at THEN line
                             ELSE line_json(event) END -> 'saleClosesAt',
        'maxPerCustomer', coalesce(tour.max_per_customer, event.max_per_customer),
        'holdSeconds', event.hold_seconds,
        'guests', line -> 'guests',
        'tiers', ARRAY(SELECT json_strip_nulls(to_json(tier))
                       FROM unnest((event.pricing).tiers) tier
                       WHERE (hidden OR "staffOnly") IS NOT TRUE),
        'fees', (event.pricing).fees,
        'tax', (event.pricing).tax,
        'waitlist', waitlist_json(event),
        'hasCodes', EXISTS (SELECT FROM codes WHERE line_key = event.key AND lane IS NULL),
        'testPayments', p_test_payments,
        'mapVersion', event.map_version,
        'sells', json_build_object(
            'seats', EXISTS (SELECT FROM sections WHERE event_key = event.key),
            'standing', EXISTS (SELECT FROM pools WHERE event_key = event.key AND NOT is_slot),
            'slots', EXISTS (SELECT FROM pools WHERE event_key = event.key AND is_slot)),
        'priceRange', (SELECT to_json(prices)
                       FROM price_range(event.key, statement_timestamp()) prices
                       WHERE min IS NOT NULL),
        'queue', line -> 'queue')
    FROM (SELECT) one
    LEFT JOIN tours tour ON tour.key = event.tour_key
    CROSS JOIN line_json(CASE WHEN tour.key IS NULL THEN event::lines ELSE tour::lines END) line
$$;
