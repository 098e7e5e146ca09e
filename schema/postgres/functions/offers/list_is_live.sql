-- Whether a list can ever make another offer.
CREATE OR REPLACE FUNCTION list_is_live(list waiting_lists, at timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN list.is_ending IS NOT TRUE AND EXISTS (
        SELECT FROM events e
        LEFT JOIN tours tour ON tour.key = e.tour_key
        LEFT JOIN pools slot ON slot.key = list.pool_key
        WHERE e.key = list.event_key AND at < least(e.closes_at, tour.closes_at)
          AND (list.pool_key = 0 OR (slot.cancelled_by IS NULL AND at < slot.sales_end_at)));
END
$$;
