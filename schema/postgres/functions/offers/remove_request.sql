-- Staff take a request off a list, as if its fan had left.
--
-- outcome: removed (also for a repeat), no_request, or request_ended. `released` is from end_request().
CREATE OR REPLACE FUNCTION remove_request(p_line_id text, p_key bigint, OUT outcome text, OUT released jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    request requests;
BEGIN
    PERFORM pg_advisory_xact_lock(7036, coalesce(tour_key, key)) FROM lines WHERE id = p_line_id;
    SELECT r.* INTO request FROM requests r JOIN lines l ON l.key = r.line_key
    WHERE r.key = p_key AND l.id = p_line_id;
    IF request.key IS NULL OR request.state NOT IN ('unconfirmed', 'waiting', 'offered') THEN
        outcome := CASE WHEN request.key IS NULL THEN 'no_request'
                        WHEN request.state = 'left' THEN 'removed' ELSE 'request_ended' END;
        RETURN;
    END IF;

    released := end_request(p_key);
    -- A cancelled offer counts as declined. One that has just been paid for, or has lapsed, stays so.
    UPDATE requests SET state = 'left' WHERE key = p_key AND state IN ('declined', 'left');
    outcome := CASE WHEN FOUND THEN 'removed' ELSE 'request_ended' END;

    PERFORM record_action('request.remove', p_line_id, request.order_id, NULL, jsonb_strip_nulls(
        jsonb_build_object('email', split_part(request.email, E'\t', 1), 'quantity', request.quantity)))
    WHERE outcome = 'removed';
END
$$;
