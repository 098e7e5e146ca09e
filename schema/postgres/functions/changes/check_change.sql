-- The first step of every kind of change. `p` is the request, checked: see changes/changes.h. Unless
-- it is a dry run, the caller has called lock_stock(), so that a repeat waits for its original.
--
-- outcome: null (go on), repeated (body: the change), no_event, no_slot or idempotency_key_reused.
CREATE OR REPLACE FUNCTION check_change(
    event events, p_kind text, p jsonb, OUT outcome text, OUT body json)
LANGUAGE plpgsql AS $$
DECLARE
    earlier changes;
BEGIN
    SELECT * INTO earlier
    FROM changes
    WHERE event_key = event.key AND idempotency_key = p ->> 'idempotencyKey';

    outcome := CASE
        WHEN event.key IS NULL OR event.is_deleting THEN 'no_event'
        WHEN (earlier.kind, earlier.request_digest) = (p_kind, sha256(convert_to(p::text, 'UTF8')))
        THEN 'repeated'
        WHEN earlier.id IS NOT NULL THEN 'idempotency_key_reused'
        WHEN p ? 'scope' AND NOT EXISTS (
            SELECT FROM pools
            WHERE event_key = event.key AND is_slot AND starts_with(name, p ->> 'scope'))
        THEN 'no_slot'
    END;
    IF outcome = 'repeated' THEN
        PERFORM wait_for_standby();
        body := change_json(earlier);
    END IF;
END
$$;
