-- The first waiting party ahead of `p_before` that would fit in a section or a slot of an event. All
-- its fields are null if there is none. See next_request() and lowest_fit() for the other arguments.
CREATE OR REPLACE FUNCTION first_fit_in(
    event events, p_section text, slot pools, p_lent places[], p_before bigint, p_passed bigint[],
    p_remember boolean)
RETURNS requests
LANGUAGE plpgsql AS $$
DECLARE
    choices constant text[] := ARRAY[choice_of(event.key, p_section, slot.name)]
                               || CASE WHEN slot.key IS NULL THEN ARRAY[choice_of(event.key, NULL, NULL)] END;
    line integer;
    party record;
    price bigint;
    candidate requests;
    first requests;
BEGIN
    FOREACH line IN ARRAY array_remove(ARRAY[event.tour_key, event.key], NULL) LOOP
        SELECT 0 AS quantity, true AS accessible INTO party;
        LOOP -- through the sizes of party that are waiting
            SELECT quantity, accessible INTO party
            FROM requests
            WHERE line_key = line AND state = 'waiting'
              AND (quantity, accessible) > (party.quantity, party.accessible)
            ORDER BY quantity, accessible
            LIMIT 1;
            EXIT WHEN NOT FOUND;

            price := lowest_fit(event, p_section, slot, party.quantity, party.accessible, p_lent);
            CONTINUE WHEN price IS NULL;
            candidate := next_request(event, line, party.quantity, party.accessible, choices, price,
                                      coalesce(first.place, p_before), p_passed, p_remember);
            IF candidate.key IS NOT NULL THEN
                first := candidate;
            END IF;
        END LOOP;
    END LOOP;
    RETURN first;
END
$$;
