-- Tells an entrant who is still waiting their rank. One who has had an offer by now was told by that.
-- One who is barred keeps their place in case the bar is lifted, but is promised nothing.
CREATE OR REPLACE FUNCTION mail_of_ballot_result(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT basics || jsonb_build_object(
        'occasion', CASE WHEN EXISTS (
            SELECT FROM ballot_nights(ballot.line_key) night
            WHERE NOT EXISTS (SELECT FROM bars_on(bar_subjects(entry.customer_id, entry.email),
                                                  night.key, night.tour_key)))
            THEN 'ballotResult' ELSE 'ballotBarred' END,
        'values', basics -> 'values' || jsonb_build_object('rank', rank, 'entries', entries))
    FROM entry_of_mail(mail) entry
    JOIN ballots ballot ON ballot.key = entry.ballot_key,
         drawn_entry(entry) drawn
    JOIN requests request ON request.key = drawn.request_key,
         ballot_mail(mail) basics
    WHERE request.state = 'waiting'
$$;
