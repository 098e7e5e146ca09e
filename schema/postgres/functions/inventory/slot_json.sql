-- A slot as the API shows it, with its own prices. The operator also sees what its capacity has gone to.
CREATE OR REPLACE FUNCTION slot_json(slot pools, at timestamptz, p_for_operator boolean)
RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
               'id', slot.name,
               'startsAt', slot.starts_local,
               'lastEntryAt', rfc3339(slot.last_entry_at),
               'salesEndAt', rfc3339(slot.sales_end_at),
               'state', CASE WHEN slot.closed THEN 'closed'
                             WHEN at >= slot.sales_end_at THEN 'ended'
                             WHEN available = 0 OR is_kept THEN 'soldOut'
                             ELSE 'open'
                        END,
               'available', CASE WHEN is_kept THEN 0 ELSE available END,
               'prices', slot.prices,
               'priceVersion', slot.price_version)
           || CASE WHEN slot.cancelled_by IS NULL THEN '{}' ELSE jsonb '{"cancelled": true}' END
           || CASE WHEN p_for_operator
                   THEN jsonb_build_object('capacity', slot.capacity,
                                           'held', held, 'sold', sold, 'blocked', blocked,
                                           'closed', slot.closed)
                   ELSE '{}'
              END
    FROM pool_counts(slot, at),
         LATERAL (SELECT NOT p_for_operator AND available > 0
                         AND list_is_paused(slot.event_key, slot.key)) list (is_kept)
$$;
