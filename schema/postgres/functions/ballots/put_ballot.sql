-- Gives an event or a tour a ballot, moves its window before the close, or opens a refused one again.
-- Each close names the beacon's first round that is at least an hour later. What it named before
-- stays on its public document, and the entrants are told.
--
-- outcome: set (body: the ballot), or a refusal of ballots/window.c.
CREATE OR REPLACE FUNCTION put_ballot(
    p_kind text, p_line_id text, p_opens_at timestamptz, p_closes_at timestamptz, p_request_id text,
    OUT outcome text, OUT body jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    first_round_at constant bigint := 1692803367; -- and one more every three seconds
    the_round constant bigint := ceil((extract(epoch FROM p_closes_at) + 3600 - first_round_at) / 3) + 1;
    the_round_at constant timestamptz := to_timestamp(first_round_at + 3 * (the_round - 1));
    line lines;
    was ballots;
    ballot ballots;
    has_moved boolean;
BEGIN
    PERFORM lock_stock(p_line_id);
    SELECT * INTO line FROM lines WHERE id = p_line_id AND kind = p_kind AND NOT is_deleting;
    was := lock_ballot(line.key, false);

    SELECT CASE
        WHEN line.key IS NULL THEN 'no_line'
        WHEN (was.opens_at, was.closes_at) = (p_opens_at, p_closes_at) AND was.state <> 'refused'
        THEN 'set'
        WHEN line.tour_key IS NOT NULL THEN 'ballot_of_night'
        WHEN bool_and(cancelled_by IS NOT NULL) THEN 'event_cancelled'
        WHEN ballot_state(was) NOT IN ('scheduled', 'open', 'refused') THEN 'ballot_fixed'
        WHEN NOT bool_and(is_real(night)) THEN 'ballot_of_rehearsal'
        WHEN bool_or(EXISTS (SELECT FROM pools WHERE event_key = night.key AND is_slot))
        THEN 'ballot_of_slots'
        WHEN p_kind = 'event' AND ballot_choices(line) = '{}' THEN 'ballot_needs_places'
        WHEN p_closes_at <= clock_timestamp() THEN 'close_is_past'
        WHEN line.closes_at <= the_round_at THEN 'sale_ends_first'
    END INTO outcome
    FROM ballot_nights(line.key) night;
    IF outcome IS NOT NULL THEN
        body := CASE WHEN outcome = 'set' THEN show_ballot(p_kind, p_line_id) END;
        RETURN;
    END IF;

    has_moved := was.closes_at <> p_closes_at AND (ballot_state(was) <> 'scheduled' OR EXISTS (
        SELECT FROM ballot_entries WHERE ballot_key = was.key));
    IF was.state = 'refused' THEN
        DELETE FROM ballot_pages WHERE ballot_key = was.key;
        DELETE FROM ballot_entries WHERE ballot_key = was.key AND customer_id IS NULL; -- erased
    END IF;
    INSERT INTO ballots AS b (line_key, opens_at, closes_at, round, round_at)
    VALUES (line.key, p_opens_at, p_closes_at, the_round, the_round_at)
    ON CONFLICT (line_key) DO UPDATE
    SET state = 'open', entries = NULL, opens_at = p_opens_at, closes_at = p_closes_at,
        round = the_round, round_at = the_round_at,
        earlier = b.earlier || CASE WHEN has_moved THEN jsonb_build_object(
            'closesAt', rfc3339(b.closes_at), 'round', b.round, 'refused', b.state = 'refused',
            'changedAt', rfc3339(clock_timestamp())) ELSE '[]' END
    RETURNING * INTO ballot;

    -- Waits for the holds in flight, so that none is made after this has answered.
    PERFORM pg_advisory_xact_lock(7003, hashtext(id))
    FROM (SELECT id FROM ballot_nights(line.key) WHERE was.key IS NULL ORDER BY id) nights;
    PERFORM keep_for_ballot(line.key, true);
    IF has_moved THEN
        PERFORM tell_entrants(ballot, p_request_id);
    ELSE
        PERFORM publish_ballot(ballot, p_request_id);
    END IF;
    PERFORM record_action(
        'ballot.set', p_line_id, NULL,
        CASE WHEN was.key IS NOT NULL THEN jsonb_build_object(
            'opensAt', rfc3339(was.opens_at), 'closesAt', rfc3339(was.closes_at)) END,
        jsonb_build_object('opensAt', rfc3339(p_opens_at), 'closesAt', rfc3339(p_closes_at)));
    outcome := 'set';
    body := show_ballot(p_kind, p_line_id);
END
$$;
