-- When an offer that is made now ends. As the start draws near, an offer gets only half the time that
-- is left, but a quarter of an hour at least, so that the next party has a chance too. None outlasts
-- the sale.
-- In PL/pgSQL, which keeps its plan: a draw calls it for every offer.
CREATE OR REPLACE FUNCTION offer_deadline(event events, slot pools, at timestamptz)
RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    starts_at constant timestamptz := coalesce(slot.starts_at, from_rfc3339(event.settings ->> 'startsAt'));
    tour_closes_at constant timestamptz := (SELECT closes_at FROM tours WHERE key = event.tour_key);
BEGIN
    RETURN date_trunc('milliseconds', least(
        at + make_interval(secs => (event.settings #>> '{waitlist,offerSeconds}')::integer),
        CASE WHEN starts_at IS NOT NULL
             THEN at + greatest((starts_at - at) / 2, interval '15 minutes') END,
        slot.sales_end_at, event.closes_at, tour_closes_at));
END
$$;
