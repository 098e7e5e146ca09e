-- Sets when a sale closes. The caller has locked its row. A sale that opens again starts a new
-- line, since there is none to rebuild. A cancelled one never does.
CREATE OR REPLACE FUNCTION move_closing(p_key integer, p_closes_at timestamptz)
RETURNS void
LANGUAGE sql AS $$
    UPDATE lines
    SET closes_at = p_closes_at,
        version = version + 1,
        (line_reported, dead_up_to) = (
            SELECT line_reported AND NOT reopens,
                   CASE WHEN reopens THEN extract(epoch FROM at - created_at) * 1000000
                        ELSE dead_up_to END
            FROM clock_timestamp() at, LATERAL (SELECT closes_at <= at AND p_closes_at > at) r (reopens))
    WHERE key = p_key AND closes_at <> p_closes_at AND NOT is_deleting
      AND NOT EXISTS (SELECT FROM events
                      WHERE key = p_key AND (is_past_keeping(events) OR cancelled_by IS NOT NULL))
$$;
