-- Starts mailing every entrant how the ballot now stands, and tells Kafka. The new id drops what
-- earlier news has yet to go: see mail_of_ballot_news().
CREATE OR REPLACE FUNCTION tell_entrants(ballot ballots, p_request_id text)
RETURNS void
LANGUAGE sql AS $$
    UPDATE ballots SET id = gen_random_uuid(), mailing = 'ballot_news', mailed_to = NULL
    WHERE key = ballot.key;
    SELECT publish_ballot(ballot, p_request_id);
$$;
