-- Owes a confirmed entry the mail with its link. One that has gone is sent again, since the fan may
-- have lost it, but not within ten minutes.
CREATE OR REPLACE FUNCTION owe_entry_mail(entry ballot_entries, p_request_id text)
RETURNS void
LANGUAGE sql AS $$
    INSERT INTO mails (event_key, email, language, kind, about, request_id)
    SELECT (SELECT min(key) FROM ballot_nights(line_key)), entry.email, entry.language,
           'ballot_entered', entry.id, p_request_id
    FROM ballots
    WHERE key = entry.ballot_key AND entry.email IS NOT NULL
    ON CONFLICT ((md5(lower(email))::uuid), kind, about) WHERE email IS NOT NULL DO UPDATE
    SET status = 'due', sent_at = NULL, due_at = clock_timestamp(), created_at = clock_timestamp()
    WHERE mails.status = 'sent' AND mails.sent_at < clock_timestamp() - interval '10 minutes'
$$;
