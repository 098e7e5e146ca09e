-- What waits for the relay, a consumer, a payout, the mail server or the operator. Ages are seconds.
CREATE OR REPLACE FUNCTION backlogs()
RETURNS TABLE (outbox bigint, outbox_age bigint, refunds bigint, refund_age bigint, reversals bigint,
               mails bigint, mail_age bigint, parked bigint, warnings bigint,
               unfinished bigint, unfinished_age bigint, bulk_mails bigint, stuck_ballots bigint)
LANGUAGE sql STABLE
SET lock_timeout = '1ms' -- it shares its connections with the publisher, which must not wait
AS $$
    SELECT o.count, greatest(extract(epoch FROM statement_timestamp() - o.oldest), 0)::bigint,
           r.count, greatest(extract(epoch FROM statement_timestamp() - r.oldest), 0)::bigint,
           (SELECT count(*) FROM reversals WHERE flagged),
           m.count, greatest(extract(epoch FROM statement_timestamp() - m.oldest), 0)::bigint,
           (SELECT count(*) FROM parked),
           (SELECT count(*) FROM audit_warnings()),
           u.orders, u.age,
           (SELECT count(*) FROM (SELECT FROM mails
                                  WHERE status = 'due' AND is_bulk AND due_at <= statement_timestamp()
                                  LIMIT 100000) ready),
           (SELECT count(*) FROM ballots
            WHERE state = 'refused' OR beacon_fault IS NOT NULL AND state = 'fixed'
               OR state IN ('open', 'fixing') AND closes_at < statement_timestamp() - interval '10 minutes')
    FROM unfinished_backlog() u,
         (SELECT count(*), min(created_at) AS oldest FROM outbox) o,
         (SELECT count(*), min(created_at) AS oldest FROM refunds WHERE settled_at IS NULL) r,
         (SELECT count(*), min(created_at) FILTER (WHERE attempts = 0) AS oldest
          FROM mails
          WHERE status = 'due' AND NOT is_bulk) m -- bulk mail is meant to wait
$$;
