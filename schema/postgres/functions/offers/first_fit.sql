-- For serve_list(): the first waiting party that would fit anywhere in an event, or in a tour's nights.
CREATE OR REPLACE FUNCTION first_fit(p_line_key integer, p_drawn_up_to bigint, p_passed bigint[])
RETURNS requests
LANGUAGE plpgsql AS $$
DECLARE
    at constant timestamptz := clock_timestamp();
    event events;
    lent places[];
    spare record;
    candidate requests;
    first requests;
BEGIN
    FOR event IN
        SELECT * FROM events_on_sale(p_line_key)
        WHERE has_list AND hidden_since IS NULL AND (p_drawn_up_to IS NOT NULL OR NOT awaits_ballot)
    LOOP
        lent := ARRAY(SELECT place FROM lendable_places(event.key) place);
        FOR spare IN
            SELECT section, NULL::pools AS slot
            FROM (SELECT section FROM places
                  WHERE event_key = event.key AND run IS NOT NULL AND order_id IS NULL AND NOT blocked
                  UNION
                  SELECT section FROM unnest(lent) WHERE pool_key IS NULL
                  UNION
                  SELECT section FROM pools WHERE event_key = event.key AND NOT is_slot) sections
            WHERE p_drawn_up_to IS NOT NULL
               OR EXISTS (SELECT FROM waiting_lists
                          WHERE event_key = event.key AND pool_key = 0 AND offers_from <= at AND NOT is_ending)
            UNION ALL
            SELECT NULL, slot
            FROM waiting_lists list
            JOIN pools slot ON slot.key = list.pool_key
            WHERE list.event_key = event.key AND offers_from <= at AND NOT is_ending AND pool_is_open(slot, at)
              AND (unmade > 0 OR slot.key IN (SELECT pool_key FROM unnest(lent))
                   OR EXISTS (SELECT FROM places WHERE pool_key = slot.key AND order_id IS NULL AND NOT blocked))
        LOOP
            candidate := first_fit_in(event, spare.section, spare.slot, lent,
                                      coalesce(first.place, p_drawn_up_to + 1, 1::bigint << 62), p_passed, true);
            IF candidate.key IS NOT NULL THEN
                first := candidate;
            END IF;
        END LOOP;
    END LOOP;
    RETURN first;
END
$$;
