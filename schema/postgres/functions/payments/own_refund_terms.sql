-- Until when the buyer may take a refund of an order, with the tickets that they could give back and
-- what those would return. Null if they may not.
--
-- A later postponement never shortens the time that an earlier one gave.
CREATE OR REPLACE FUNCTION own_refund_terms(the_order orders, the_event events)
RETURNS jsonb
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    settings constant jsonb := the_event.settings;
    notice constant interval :=
        make_interval(hours => (settings #>> '{exchanges,untilHoursBefore}')::integer);
    grace constant interval := make_interval(mins => (settings ->> 'entryGraceMinutes')::integer);
    after_postponement timestamptz;
    by_choice timestamptz;
    deadline timestamptz;
BEGIN
    SELECT max(from_rfc3339(details ->> 'refundsUntil')) INTO after_postponement
    FROM postponements_of(the_order);

    -- It ends when the doors open at the latest, since a scanner that is offline tells nobody.
    IF settings @> '{"exchanges": {"refunds": true}}' THEN
        by_choice := coalesce(
            (SELECT starts_at - greatest(notice, grace) FROM pools WHERE key = the_order.pool_key),
            least(from_rfc3339(settings ->> 'startsAt') - notice,
                  from_rfc3339(settings ->> 'doorsAt'), from_rfc3339(settings ->> 'endsAt')),
            'infinity');
    END IF;

    deadline := greatest(after_postponement, by_choice);
    IF (deadline > clock_timestamp()) IS NOT TRUE
            OR cancellation_of(the_order.event_key, the_order.pool_key) IS NOT NULL THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT jsonb_build_object(
                'until', rfc3339(deadline),
                'postponed', after_postponement IS NOT NULL,
                'ticketIds', array_agg(id ORDER BY line),
                'amount', refund_value(the_order.id, array_agg(id)))
            FROM tickets
            WHERE order_id = the_order.id AND status = 'valid' AND used_at IS NULL
              AND transfer_id IS NULL AND id <> ALL (returned_tickets(the_order.id))
            HAVING count(*) > 0);
END
$$;
