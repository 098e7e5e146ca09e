-- For owe_mails(): a buyer whom a postponement has not reached, since they paid or gave their address
-- only afterwards, is told while they can still take a refund. Returns how many mails it added.
CREATE OR REPLACE FUNCTION owe_postponed_mail(p_order_id uuid, p_request_id text)
RETURNS integer
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
    INSERT INTO mails (order_id, kind, about, request_id, is_bulk)
    SELECT o.id, 'postponed', latest.id, p_request_id, true
    FROM orders o,
         LATERAL (SELECT * FROM postponements_of(o) ORDER BY created_at DESC LIMIT 1) latest
    WHERE o.id = p_order_id AND o.status = 'PAID' AND o.email IS NOT NULL
      AND from_rfc3339(latest.details ->> 'refundsUntil') > clock_timestamp()
      AND (SELECT is_real(events) FROM events WHERE key = latest.event_key)
    ON CONFLICT DO NOTHING;
    RETURN FOUND::integer;
END
$$;
