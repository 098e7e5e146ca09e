-- An applicant's request for an event: the one that their link's key opens, or else the customer's
-- latest. Its fields are null if there is none.
CREATE OR REPLACE FUNCTION find_request(p_event_key integer, p jsonb)
RETURNS requests
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
BEGIN
    -- The additions keep the planner off the indexes of the whole list.
    IF p ? 'key' THEN
        RETURN (SELECT r FROM requests r WHERE secret = p ->> 'key' AND line_key + 0 = p_event_key);
    END IF;
    RETURN (SELECT r FROM requests r
            WHERE customer_id = p ->> 'customerId' AND is_guest = (p -> 'isGuest')::boolean
              AND line_key + 0 = p_event_key
            ORDER BY key + 0 DESC
            LIMIT 1);
END
$$;
