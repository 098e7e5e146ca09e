-- Takes one step for one ballot, for db/batches.c: closes it, writes a page of its list, refuses it,
-- calls it off with its event, or queues some of its mail. ballots/list.c then seals a whole list.
--
-- It does not share rest_after_batch()'s pace, because a list has a deadline and must not wait
-- behind other long work. It rests four times as long as it has worked.
CREATE OR REPLACE FUNCTION advance_ballots(p_request_id text, OUT rest_ms integer, OUT failure text)
LANGUAGE plpgsql
SET jit = off
AS $$
DECLARE
    ballot ballots;
    task record;
BEGIN
    IF EXISTS (SELECT FROM database_refusal() WHERE refusal IS NOT NULL) THEN
        RETURN;
    END IF;
    SELECT line_key, ballots.state, id, step INTO task
    FROM ballots,
         LATERAL (SELECT CASE
             WHEN state IN ('drawing', 'drawn', 'cancelled') THEN NULL
             WHEN (SELECT bool_and(cancelled_by IS NOT NULL) FROM ballot_nights(line_key))
             THEN 'cancelled'
             WHEN state = 'open' AND closes_at <= clock_timestamp() THEN 'fixing'
             WHEN state = 'fixing' AND is_too_late_to_fix(ballots) THEN 'refused'
             WHEN state = 'fixing' AND entries IS NULL THEN 'page'
         END AS step) next
    WHERE step IS NOT NULL
    ORDER BY step = 'page', round_at
    LIMIT 1;

    IF NOT FOUND THEN
        IF NOT mail_entrants(p_request_id) THEN
            RETURN;
        END IF;
    ELSE
        ballot := lock_ballot(task.line_key, false);
        IF (ballot.state, ballot.id) IS DISTINCT FROM (task.state, task.id)
                OR task.step = 'fixing' AND ballot.closes_at > clock_timestamp() THEN
            NULL; -- it changed while we waited
        ELSIF task.step = 'page' THEN
            PERFORM write_ballot_page(ballot) WHERE ballot.entries IS NULL;
        ELSE
            UPDATE ballots SET state = task.step WHERE key = ballot.key RETURNING * INTO ballot;
            PERFORM keep_for_ballot(ballot.line_key, false) WHERE task.step = 'cancelled';
            PERFORM tell_entrants(ballot, p_request_id) WHERE task.step <> 'fixing';
        END IF;
    END IF;
    rest_ms := least(1 + 4 * ms_between(statement_timestamp(), clock_timestamp()), 1000);
END
$$;
