-- Starts telling the ticket holders of an event, a day or a slot: see announce_order().
--
-- outcome: previewed or started (body: the preview or the change), or one of check_change().
CREATE OR REPLACE FUNCTION announce(
    p_event_id text, p jsonb, p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql AS $$
DECLARE
    is_dry_run constant boolean := p -> 'dryRun';
    event events;
    change changes;
BEGIN
    event := CASE WHEN is_dry_run THEN (SELECT events FROM events WHERE id = p_event_id)
                  ELSE lock_stock(p_event_id) END;
    SELECT * INTO outcome, body FROM check_change(event, 'announce', p);
    IF outcome IS NOT NULL THEN
        RETURN;
    ELSIF is_dry_run THEN
        SELECT 'previewed', preview_change(event, p ->> 'scope') - '{amount, currency}'::text[]
        INTO outcome, body;
        RETURN;
    END IF;

    change := start_change(event, 'announce', p, jsonb_build_object('subject', p -> 'subject'));
    SELECT 'started', change_json(change) INTO outcome, body;
    PERFORM publish_change('announced', event.key, NULL,
                           jsonb_build_object('day', body -> 'day', 'slot', body -> 'slot'),
                           p_request_id);
    PERFORM record_action('event.announce', p_event_id, NULL, NULL,
                          jsonb_strip_nulls(jsonb_build_object(
                              'day', body -> 'day', 'slot', body -> 'slot', 'orders', change.orders,
                              'subject', in_language(p -> 'subject', 'en'))));
END
$$;
