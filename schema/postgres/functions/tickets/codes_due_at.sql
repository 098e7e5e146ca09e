-- While the event holds an order's codes back, when they will come, and otherwise null. Whatever
-- gives a code to a fan asks this first. A sale across the counter gets its tickets on the spot,
-- since with no address there is no later way to send them.
CREATE OR REPLACE FUNCTION codes_due_at(the_order orders)
RETURNS timestamptz
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
AS $$
BEGIN
    RETURN (
        SELECT due_at
        FROM events,
             coalesce(from_rfc3339(settings ->> 'codesAt'),
                      coalesce((SELECT starts_at FROM pools WHERE key = the_order.pool_key),
                               from_rfc3339(settings ->> 'startsAt'))
                      - make_interval(hours => (settings ->> 'codesHoursBefore')::integer)) due_at
        WHERE key = the_order.event_key AND due_at > statement_timestamp()
          AND (the_order.office_payment IS NULL OR the_order.email IS NOT NULL));
END
$$;
