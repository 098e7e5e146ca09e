-- Takes a request off the list, and gives up its offer if that is open. A repeat changes nothing.
-- Returns the row of release() for an offer, by which the gate can be told.
CREATE OR REPLACE FUNCTION end_request(p_key bigint)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    released jsonb;
BEGIN
    -- This waits for an offer that is being made, which the next statement then finds.
    UPDATE requests SET state = 'left', changed_at = clock_timestamp()
    WHERE key = p_key AND state IN ('unconfirmed', 'waiting');

    SELECT to_jsonb(release(o.id, NULL, NULL, o.order_key)) INTO released
    FROM requests r
    JOIN orders o ON o.id = r.order_id
    WHERE r.key = p_key AND r.state = 'offered';
    RETURN released;
END
$$;
