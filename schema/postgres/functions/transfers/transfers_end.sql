-- When an order's tickets can no longer change hands: -infinity where the event forbids it or is
-- cancelled, and infinity where nothing ends it. A friend gives their own name, so transfers end when names are
-- fixed. They also end with the event, or with the order's slot.
CREATE OR REPLACE FUNCTION transfers_end(the_order orders, event events)
RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN event.settings #> '{transfers,enabled}' = 'true'
                     AND cancellation_of(event.key, the_order.pool_key) IS NULL
                THEN least(
                    from_rfc3339(event.settings #>> '{transfers,until}'),
                    CASE WHEN event.settings #> '{names,required}' = 'true'
                         THEN coalesce(from_rfc3339(event.settings #>> '{names,until}'),
                                       (SELECT starts_at FROM pools WHERE key = the_order.pool_key),
                                       from_rfc3339(event.settings ->> 'startsAt')) END,
                    coalesce((SELECT last_entry_at FROM pools WHERE key = the_order.pool_key),
                             from_rfc3339(event.settings ->> 'endsAt'),
                             from_rfc3339(event.settings ->> 'startsAt') + interval '6 hours',
                             'infinity'))
                ELSE '-infinity'
           END
$$;
