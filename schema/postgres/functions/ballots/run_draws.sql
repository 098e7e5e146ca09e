-- Does the next batch of a draw, for db/batches.c.
--
-- The first batch ranks the entries. After that, batches take turns: one puts the next page of ranks
-- on the waiting list, and those that follow make its offers. So the winners need not wait until a
-- million others are listed. The last batch hands the list to serve_lists(), and starts the mail to
-- those who wait.
--
-- Each is one transaction under the list's lock, so a kill or a second replica changes nothing. A draw
-- rests for a quarter of the time that it has worked, since it is one connection among a sale's many.
-- rest_after_batch() would make it take an hour beside a sale, and have it compete with a cancellation.
CREATE OR REPLACE FUNCTION run_draws(p_request_id text, OUT rest_ms integer, OUT failure text)
LANGUAGE plpgsql
SET jit = off
AS $$
DECLARE
    longest_rest constant interval := '1 second';
    retry_after constant interval := '5 seconds';
    ballot ballots;
    draw draws;
    rest interval;
BEGIN
    SELECT b.* INTO ballot
    FROM ballots b
    LEFT JOIN draws d ON d.ballot_key = b.key
    WHERE state = 'drawing'
    ORDER BY due_at NULLS FIRST
    LIMIT 1;
    IF NOT FOUND OR EXISTS (SELECT FROM database_refusal() WHERE refusal IS NOT NULL)
            OR NOT pg_try_advisory_xact_lock(7036, ballot.line_key) THEN
        RETURN;
    END IF;
    INSERT INTO draws (ballot_key) SELECT key FROM ballots WHERE key = ballot.key ON CONFLICT DO NOTHING;
    SELECT * INTO draw
    FROM draws
    WHERE ballot_key = ballot.key AND finished_at IS NULL AND due_at <= clock_timestamp();
    IF NOT FOUND THEN
        RETURN;
    END IF;

    BEGIN
        IF NOT draw.is_ranked THEN
            draw := begin_draw(ballot, draw);
        ELSIF draw.served < draw.listed THEN
            draw := serve_entrants(ballot, draw, p_request_id);
        ELSIF draw.listed < ballot.entries THEN
            draw.listed := list_drawn_page(ballot, draw.listed);
        ELSE
            PERFORM finish_draw(ballot, p_request_id);
            draw.finished_at := clock_timestamp();
        END IF;
    EXCEPTION
        WHEN serialization_failure THEN
            NULL; -- see serve_entrants()
        WHEN OTHERS THEN
            failure := format('the draw of %s: %s', (SELECT id FROM lines WHERE key = ballot.line_key),
                              SQLERRM);
    END;

    rest := CASE WHEN failure IS NOT NULL THEN retry_after
                 ELSE least((clock_timestamp() - statement_timestamp()) / 4, longest_rest) END;
    UPDATE draws
    SET (is_ranked, listed, served, offers, places, no_room, mailed_by, finished_at)
        = (draw.is_ranked, draw.listed, draw.served, draw.offers, draw.places, draw.no_room,
           draw.mailed_by, draw.finished_at),
        due_at = clock_timestamp() + rest, failure = run_draws.failure
    WHERE ballot_key = ballot.key;
    rest_ms := ceil(extract(epoch FROM least(rest, longest_rest)) * 1000);
END
$$;
