-- What has been announced to an order's event, day or slot since it was made, the newest first.
-- Null if nothing has.
CREATE OR REPLACE FUNCTION announcements_of(the_order orders)
RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT jsonb_agg(jsonb_build_object('at', rfc3339(created_at),
                                            'subject', details -> 'subject',
                                            'message', message)
                         ORDER BY created_at DESC)
        FROM (SELECT * FROM changes
              WHERE event_key = the_order.event_key AND kind = 'announce'
                AND created_at >= the_order.created_at
                AND (scope IS NULL
                     OR starts_with((SELECT name FROM pools WHERE key = the_order.pool_key AND is_slot),
                                    scope))
              ORDER BY created_at DESC
              LIMIT 20) newest);
END
$$;
