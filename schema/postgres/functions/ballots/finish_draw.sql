-- The last batch of a draw. Whoever is left is the waiting list, even where `waitlist.enabled` is off,
-- since they have asked for tickets and the places of lapsed offers are owed to them.
CREATE OR REPLACE FUNCTION finish_draw(ballot ballots, p_request_id text)
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    nights constant integer[] := ARRAY(SELECT key FROM ballot_nights(ballot.line_key));
BEGIN
    PERFORM keep_for_ballot(ballot.line_key, false);
    IF EXISTS (SELECT FROM requests
               WHERE line_key = ANY (ballot.line_key || nights) AND state IN ('unconfirmed', 'waiting')) THEN
        PERFORM open_list(night, 0, clock_timestamp()) FROM unnest(nights) night;
    ELSE
        DELETE FROM waiting_lists WHERE event_key = ANY (nights);
    END IF;

    UPDATE ballots SET state = 'drawn', mailing = 'ballot_result', mailed_to = NULL
    WHERE key = ballot.key
    RETURNING * INTO ballot;
    PERFORM publish_ballot(ballot, p_request_id);
END
$$;
