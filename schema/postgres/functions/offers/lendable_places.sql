-- The returned places that an offer could have now. An offer with only moments to run would cost a
-- party its place in the list for nothing, so lending stops a little before returns end.
CREATE OR REPLACE FUNCTION lendable_places(p_event_key integer)
RETURNS SETOF places
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    least_seconds_to_pay constant integer := 300;
BEGIN
    RETURN QUERY
    SELECT p.*
    FROM returns r
    JOIN places p ON p.key = r.place_key AND p.order_id = r.order_id
    JOIN events e ON e.key = p_event_key
    WHERE r.event_key = p_event_key AND r.state = 'open' AND NOT p.blocked AND NOT is_on_offer(r)
      AND returns_end(e, p.pool_key) > clock_timestamp() + make_interval(
              secs => least(least_seconds_to_pay, (e.settings #>> '{waitlist,offerSeconds}')::integer));
END
$$;
