-- The audit as the API shows it. Null if there is no such event.
CREATE OR REPLACE FUNCTION audit(p_event_id text)
RETURNS json
LANGUAGE sql STABLE
SET enable_seqscan = off -- it reads no other event's rows
SET jit = off
AS $$
    SELECT json_build_object(
        'ok', cardinality(problems) = 0,
        'problems', problems,
        'warnings', ARRAY(SELECT to_json(warning) FROM audit_warnings() warning)
                    || ARRAY(SELECT to_json(warning) FROM reversal_warnings(events.key) warning),
        'payments', json_build_object('applied', applied, 'refundDue', due, 'refunded', refunded))
    FROM events,
         LATERAL (
             SELECT coalesce(array_agg(to_json(problem)), '{}') AS problems
             FROM (SELECT * FROM audit_problems(events.key, clock_timestamp())
                   UNION ALL
                   SELECT * FROM unfinished_problems(events.key)
                   UNION ALL
                   SELECT * FROM change_problems(events.key)
                   UNION ALL
                   SELECT * FROM ballot_problems(events)
                   UNION ALL
                   SELECT * FROM offer_problems(events)
                   UNION ALL
                   SELECT * FROM return_problems(events.key)
                   UNION ALL
                   SELECT * FROM draw_problems(events)
                   LIMIT 1000) problem
         ) found,
         LATERAL (
             SELECT count(*) FILTER (WHERE refunds = 0) AS applied,
                    count(*) FILTER (WHERE unsettled > 0) AS due,
                    count(*) FILTER (WHERE refunds > 0 AND unsettled = 0) AS refunded
             FROM payments p,
                  LATERAL (SELECT count(*) AS refunds, count(*) - count(settled_at) AS unsettled
                           FROM refunds
                           WHERE payment_id = p.id AND reason <> 'voided') r
             WHERE p.event_key = events.key AND p.status = 'succeeded'
         ) tally
    WHERE id = p_event_id
$$;
