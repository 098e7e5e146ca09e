-- Gives an event a new date, and starts telling its ticket holders. Tickets and their codes stay as
-- they are: only a slot's code holds a time, and everything else reads the date from the settings.
--
-- outcome: postponed or repeated (body: the change), dry_run (body: what it would do), one of
-- check_change()'s, timed_entry, event_cancelled, or a fault of a time (body: its field).
CREATE OR REPLACE FUNCTION postpone(
    p_event_id text, p jsonb, p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql AS $$
DECLARE
    is_dry constant boolean := p -> 'dryRun';
    starts_at constant timestamptz := from_rfc3339(p ->> 'startsAt');
    refunds_until constant timestamptz := from_rfc3339(p ->> 'refundsUntil');
    event events;
    wanted record;
    now timestamptz;
    doors_at timestamptz;
    stays boolean;
    latest changes;
    details jsonb;
    change changes;
BEGIN
    IF NOT is_dry THEN
        PERFORM lock_stock(p_event_id);
        -- Waits for the holds in flight, so that each order is either listed or made for the new date.
        PERFORM pg_advisory_xact_lock(7003, hashtext(p_event_id));
        PERFORM FROM events WHERE id = p_event_id FOR NO KEY UPDATE;
    END IF;
    SELECT * INTO event FROM events WHERE id = p_event_id;
    SELECT * INTO outcome, body FROM check_change(event, 'postpone', p);
    outcome := coalesce(outcome, CASE WHEN event.cancelled_by IS NOT NULL THEN 'event_cancelled'
                                      WHEN p ? 'scope' OR is_timed_entry(event.key) THEN 'timed_entry'
                                 END);
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    SELECT * INTO wanted FROM postponed_settings(event.settings, p);
    now := clock_timestamp();
    doors_at := coalesce(from_rfc3339(wanted.settings ->> 'doorsAt'), starts_at);

    SELECT fault, to_json(field) INTO outcome, body
    FROM (VALUES
        ('start_is_past', 'startsAt', starts_at <= now),
        ('start_before_sale', 'startsAt', starts_at <= event.opens_at),
        ('out_of_order', 'doorsAt', doors_at > starts_at),
        ('out_of_order', 'endsAt', from_rfc3339(wanted.settings ->> 'endsAt') < starts_at),
        ('doors_before_codes', 'doorsAt',
         doors_at < starts_at - make_interval(hours => (event.settings ->> 'codesHoursBefore')::integer)),
        ('deadline_is_past', 'refundsUntil', refunds_until <= now),
        -- Or someone could pass a scanner that is offline, and then take a refund.
        ('deadline_after_doors', 'refundsUntil',
         refunds_until > CASE WHEN doors_at > now THEN doors_at ELSE starts_at END)
    ) faults (fault, field, applies)
    WHERE applies
    LIMIT 1;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    -- The date may stay, to extend the deadline or to tell of a date that was changed in the settings.
    stays := (starts_at = from_rfc3339(event.settings ->> 'startsAt')) IS TRUE;
    SELECT * INTO latest
    FROM (SELECT * FROM changes
          WHERE event_key = event.key AND kind = 'postpone'
          ORDER BY created_at DESC
          LIMIT 1) c
    WHERE stays AND from_rfc3339(c.details ->> 'startsAt') = starts_at;
    IF NOT is_dry AND wanted.moved = '{}' AND latest.message = p -> 'message'
            AND from_rfc3339(latest.details ->> 'refundsUntil') = refunds_until THEN
        PERFORM wait_for_standby();
        SELECT 'repeated', change_json(latest) INTO outcome, body;
        RETURN;
    END IF;

    details := jsonb_build_object(
        'startsAt', p -> 'startsAt',
        'formerStartsAt', CASE WHEN stays THEN latest.details -> 'formerStartsAt'
                               ELSE event.settings -> 'startsAt' END,
        'refundsUntil', p -> 'refundsUntil',
        'moved', wanted.moved,
        -- A show that is called off on the night sends its crowd home. A short delay does not.
        'readmitted', (SELECT count(DISTINCT t.id)
                       FROM scans s
                       JOIN tickets t ON t.id = s.ticket_id
                       WHERE s.event_key = event.key AND s.undone_at IS NULL AND t.status = 'valid'
                       HAVING doors_at > now + interval '6 hours'));
    IF is_dry THEN
        SELECT 'dry_run', preview_change(event, NULL) || details INTO outcome, body;
        RETURN;
    END IF;

    SELECT stored.outcome INTO outcome
    FROM put_event(p_event_id, event.version, wanted.settings, event.line_settings,
                   (extract(epoch FROM event.opens_at) * 1000)::bigint,
                   (extract(epoch FROM from_rfc3339(wanted.settings ->> 'saleClosesAt')) * 1000)::bigint,
                   event.draw_seed, false) stored;
    IF outcome <> 'replaced' THEN
        RAISE 'the new date was not stored: %', outcome;
    END IF;

    -- Unpaid orders are listed too: invoices must be told, and a hold may be paid before we commit.
    change := start_change(event, 'postpone', p, details);
    WITH unpaid AS (
        INSERT INTO change_orders (change_id, order_id)
        SELECT change.id, id FROM orders
        WHERE event_key = event.key AND quantity > 0
          AND (status = 'PENDING' AND expires_at > now
               OR status = 'PAID' AND changed_at >= statement_timestamp() - interval '1 minute')
        ON CONFLICT DO NOTHING
        RETURNING 1
    )
    UPDATE changes
    SET (orders, finished_at) = (SELECT orders + count(*), CASE WHEN count(*) = 0 THEN finished_at END
                                 FROM unpaid)
    WHERE id = change.id
    RETURNING * INTO change;

    PERFORM record_action('event.postpone', p_event_id, NULL, NULL,
                          jsonb_strip_nulls(details - 'moved' - 'formerStartsAt'));
    PERFORM publish_change('postponed', event.key, NULL, details - 'moved' - 'readmitted', p_request_id);
    SELECT 'postponed', change_json(change) INTO outcome, body;
END
$$;
