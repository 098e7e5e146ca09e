-- The first batch of a draw: see run_draws().
CREATE OR REPLACE FUNCTION begin_draw(ballot ballots, INOUT draw draws)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM rank_entries(ballot);
    draw.is_ranked := true;

    -- An entrant who was on the list before the ballot will have the entry's place in its stead.
    UPDATE requests r
    SET state = 'closed', changed_at = clock_timestamp()
    WHERE line_key = ballot.line_key AND state IN ('unconfirmed', 'waiting')
      AND EXISTS (SELECT FROM ballot_entries e
                  WHERE ballot_key = ballot.key AND is_confirmed
                    AND ((e.customer_id, e.is_guest) = (r.customer_id, r.is_guest) OR e.mailbox = r.mailbox));

    -- The lists make no offers yet, but from now on they note each place that comes back.
    PERFORM open_list(key, 0, 'infinity') FROM ballot_nights(ballot.line_key);

    -- A digest that has yet to go proves nothing now, and would hold up the offers. This drops them.
    UPDATE ballots SET id = gen_random_uuid(), mailing = NULL WHERE key = ballot.key;
    draw.mailed_by := clock_timestamp() + time_for_a_mail() * (
        SELECT count(*) FROM mails
        WHERE status = 'due' AND is_bulk AND due_at <= now() AND kind IN ('confirmation', 'offer'));
END
$$;
