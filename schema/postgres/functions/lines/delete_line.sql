-- Takes the next step in deleting a line with its owner: closes and hides it, clears a batch of an
-- event's rows, or drops it. `p_may_begin` is the kind that the caller means: event, tour, site,
-- rehearsal, or null for any that is being deleted already.
--
-- outcome: deleted; not_found; kept (its time has not come); not_a_rehearsal; has_entries; one of
-- deletion_obstacle()'s or set_nights()'s; or, to ask for another call, begun, working, settling
-- (after a pause) or erase_line (once its keys are out of Redis, with `p_line_is_erased`).
CREATE OR REPLACE FUNCTION delete_line(p_id text, p_may_begin text, p_line_is_erased boolean)
RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    -- By then no replica's cache shows it, and no report of it as open is on its way to Redis.
    settling constant interval := '3 seconds';
    line lines;
    outcome text;
BEGIN
    -- An event's refusal takes no lock, so that it does not hold up a sale.
    IF NOT EXISTS (SELECT FROM events WHERE id = p_id) THEN
        PERFORM lock_stock(p_id);
    END IF;
    SELECT * INTO line FROM lines WHERE id = p_id;
    IF NOT FOUND OR p_may_begin NOT IN (line.kind, 'rehearsal') THEN
        PERFORM wait_for_standby();
        RETURN 'not_found';
    ELSIF p_may_begin = line.kind AND NOT line.is_deleting AND EXISTS (
            SELECT FROM ballots JOIN ballot_entries ON ballot_key = ballots.key AND is_confirmed
            WHERE line_key = line.key
              AND (state NOT IN ('drawn', 'cancelled') OR mailing IS NOT NULL
                   -- Its last news would go with it. The day is for a sale that has no mail server.
                   OR ballots.id IN (SELECT about FROM mails
                                     WHERE status = 'due' AND is_bulk
                                       AND created_at > now() - interval '1 day'))) THEN
        RETURN 'has_entries';
    ELSIF line.kind = 'event' THEN
        outcome := delete_event(p_id, p_may_begin);
    ELSIF p_may_begin = 'rehearsal' THEN
        RETURN 'not_a_rehearsal';
    ELSIF NOT line.is_deleting THEN
        outcome := CASE WHEN p_may_begin IS NULL THEN 'kept'
                        ELSE coalesce((set_nights(line.key, '{}')).refusal, 'begun') END;
    END IF;

    IF outcome = 'begun' THEN
        UPDATE lines
        SET is_deleting = true,
            closes_at = least(closes_at, clock_timestamp()),
            hidden_since = coalesce(hidden_since, clock_timestamp())
        WHERE id = p_id
        RETURNING * INTO line;
        PERFORM record_action(p_may_begin || '.delete', p_id, NULL, line.settings, NULL);
    END IF;
    IF outcome IS NOT NULL THEN
        RETURN outcome;
    END IF;

    SELECT * INTO line FROM lines WHERE id = p_id; -- as it is now that we have its lock
    IF least(line.closes_at, line.hidden_since) + settling > clock_timestamp() THEN
        RETURN 'settling';
    ELSIF clear_ballot(line.key) THEN
        RETURN 'working';
    ELSIF NOT p_line_is_erased THEN
        RETURN 'erase_line';
    END IF;
    PERFORM drop_line(line);
    RETURN 'deleted';
END
$$;
