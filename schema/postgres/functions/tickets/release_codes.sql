-- Owes their tickets to a batch of the holders whose codes' time has come. That time is stored
-- nowhere, so a change of the settings takes effect by itself. Of each event, only the earliest slot
-- that waits is looked at. `rest_ms` is as for any `struct batches`.
CREATE OR REPLACE FUNCTION release_codes(p_request_id text, OUT rest_ms integer, OUT failure text)
LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    batch_size constant integer := 500;
    due record;
BEGIN
    SELECT e.key AS event_key, waiting.slot_starts_at INTO due
    FROM events e,
         LATERAL ((SELECT slot_starts_at FROM held_codes
                   WHERE event_key = e.key AND slot_starts_at IS NULL LIMIT 1)
                  UNION ALL
                  (SELECT slot_starts_at FROM held_codes
                   WHERE event_key = e.key AND slot_starts_at IS NOT NULL
                   ORDER BY slot_starts_at LIMIT 1)) waiting
    WHERE codes_time(e, waiting.slot_starts_at) <= statement_timestamp()
    LIMIT 1;
    IF NOT FOUND OR EXISTS (SELECT FROM database_refusal() WHERE refusal IS NOT NULL) THEN
        RETURN;
    END IF;
    PERFORM FROM batch_pace WHERE rest_until <= clock_timestamp() FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN;
    END IF;

    WITH released AS (
        DELETE FROM held_codes
        WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM held_codes
            WHERE event_key = due.event_key
              AND (slot_starts_at = due.slot_starts_at
                   OR slot_starts_at IS NULL AND due.slot_starts_at IS NULL)
            LIMIT batch_size
            FOR UPDATE SKIP LOCKED))
        RETURNING order_id, nullif(holder_id, order_id) AS transfer_id
    )
    INSERT INTO mails (order_id, transfer_id, kind, about, request_id, is_bulk)
    SELECT order_id, transfer_id, 'codes', gen_random_uuid(), p_request_id, true
    FROM released
    WHERE EXISTS (SELECT FROM ticket_holders(order_id) holder
                  WHERE holder.transfer_id IS NOT DISTINCT FROM released.transfer_id
                    AND holder.email IS NOT NULL)
      -- A mail that is yet to be written, such as one that was deferred, will have the codes.
      AND NOT EXISTS (SELECT FROM mails m
                      WHERE m.order_id = released.order_id
                        AND m.transfer_id IS NOT DISTINCT FROM released.transfer_id
                        AND kind IN ('tickets', 'codes') AND sender IS NULL
                        AND status || '' = 'due'); -- not by the index of all that are due
    rest_ms := rest_after_batch();
END
$$;
