-- The first waiting party of one size that would take a choice at a price, if it is ahead of
-- `p_before`. Those who are barred, over the purchase limit or in `p_passed` are left out.
--
-- A million parties may want something else. So the server of offers remembers how far each such search
-- found nobody, and the next one starts there. A party that begins to wait ahead of a cursor leaves a
-- row in `list_wakes`, which counts in its stead until the server has moved the cursor back.
CREATE OR REPLACE FUNCTION next_request(
    event events, p_line_key integer, p_quantity integer, p_accessible boolean, p_choices text[],
    p_price bigint, p_before bigint, p_passed bigint[], p_remember boolean)
RETURNS requests
LANGUAGE plpgsql AS $$
DECLARE
    worth_remembering constant integer := 100; -- rows passed over
    scope constant integer := coalesce(event.tour_key, event.key);
    start bigint := least(
        coalesce((SELECT place FROM list_cursors
                  WHERE (line_key, quantity, accessible, choice, price)
                        = (p_line_key, p_quantity, p_accessible, p_choices[1], p_price)), 0),
        (SELECT min(rewind_to) FROM list_wakes WHERE line_key = p_line_key));
    request requests;
    reached bigint;
BEGIN
    FOR request IN
        SELECT * FROM requests
        WHERE line_key = p_line_key AND quantity = p_quantity AND accessible = p_accessible
          AND state = 'waiting' AND place >= start AND place < p_before
          AND choices && p_choices COLLATE "C" AND (max_price < p_price) IS NOT TRUE
        ORDER BY place
    LOOP
        reached := coalesce(reached, request.place);
        EXIT WHEN request.key <> ALL (p_passed)
            AND NOT EXISTS (SELECT FROM bars_on(bar_subjects(request.customer_id, split_part(request.email, E'\t', 1)),
                                                event.key, event.tour_key))
            AND p_quantity + coalesce((SELECT places
                                       FROM customers c, customer_places(c.key, clock_timestamp())
                                       WHERE (id, is_guest, scope_key)
                                             = (request.customer_id, request.is_guest, scope)), 0)
                <= (SELECT max_per_customer FROM lines WHERE key = scope);
        request := NULL;
    END LOOP;

    IF p_remember THEN
        reached := coalesce(reached, p_before);
        INSERT INTO list_cursors
        SELECT p_line_key, p_quantity, p_accessible, p_choices[1], p_price, reached
        FROM requests
        WHERE line_key = p_line_key AND quantity = p_quantity AND accessible = p_accessible
          AND state = 'waiting' AND place >= start AND place < reached
        OFFSET worth_remembering LIMIT 1
        ON CONFLICT ON CONSTRAINT list_cursors_pkey DO UPDATE SET place = excluded.place;
    END IF;
    RETURN request;
END
$$;
