-- What every mail to an entrant has: the event or the tour, the link to the entry, and the ballot's
-- facts as `values`. Null if the entry is gone.
CREATE OR REPLACE FUNCTION ballot_mail(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_build_object(
        'order', printed_event(night.key, mail.language) || CASE line.kind
            WHEN 'tour' THEN jsonb_build_object('eventName', line.settings -> 'name', 'localStart', NULL,
                                                'localDoors', NULL, 'venue', NULL)
            ELSE '{}' END,
        'links', jsonb_build_array(jsonb_build_object(
            'label', 'viewEntry', 'path', ballot_path(ballot) || '#ballot=' || entry.key)),
        'footnote', 'keepEntryPrivate',
        'values', jsonb_strip_nulls(jsonb_build_object(
            'count', entry.quantity,
            'entry', entry.id,
            'zone', night.settings -> 'timeZone',
            'close', mail_time(night, ballot.closes_at),
            'draw', mail_time(night, ballot.round_at),
            'round', ballot.round::text,
            'digest', encode(ballot.sha256, 'hex'))))
    FROM entry_of_mail(mail) entry
    JOIN ballots ballot ON ballot.key = entry.ballot_key
    JOIN lines line ON line.key = ballot.line_key
    JOIN events night ON night.key = mail.event_key
$$;
