-- How a ballot stands: see tell_entrants(). Once it is drawn, a digest proves nothing any more, and
-- would only hold up the results.
CREATE OR REPLACE FUNCTION mail_of_ballot_news(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT ballot_mail(mail) || jsonb_build_object('occasion', occasion)
    FROM ballots
    JOIN (VALUES ('open', 'ballotMoved'), ('refused', 'ballotRefused'), ('cancelled', 'ballotCancelled'),
                 ('fixed', 'ballotFixed'), ('drawing', 'ballotFixed')) news (state, occasion) USING (state)
    WHERE id = mail.about
$$;
