-- Makes up to `p_most` offers for an event or a tour, each to the first party that fits. The caller has
-- its advisory lock 7036. A ballot's draw gives the last rank that it has reached, and is served before
-- the lists begin.
CREATE OR REPLACE FUNCTION serve_list(
    p_line_key integer, p_drawn_up_to bigint, p_most integer, p_request_id text,
    OUT offers integer, OUT has_more boolean)
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
    -- Buyers may be waiting for the places that this transaction has locked.
    stop_at constant timestamptz := clock_timestamp() + interval '200 milliseconds';
    passed bigint[] := '{}';
    request requests;
    outcome text;
BEGIN
    offers := 0;
    LOOP
        request := first_fit(p_line_key, p_drawn_up_to, passed);
        has_more := request.key IS NOT NULL;
        EXIT WHEN NOT has_more OR offers >= p_most OR (offers > 0 AND clock_timestamp() > stop_at);

        outcome := make_offer(request, p_request_id, p_drawn_up_to IS NOT NULL, passed);
        EXIT WHEN outcome = 'busy';
        IF outcome = 'offered' THEN
            offers := offers + 1;
        ELSE -- such as a fan who would get the tickets that they have returned
            passed := passed || request.key;
        END IF;
    END LOOP;
END
$$;
