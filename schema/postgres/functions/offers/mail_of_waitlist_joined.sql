-- Tells a fan that they are on the list, with the link by which they see their place and leave.
CREATE OR REPLACE FUNCTION mail_of_waitlist_joined(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_build_object(
        'occasion', 'waitlistJoined',
        'order', printed_event(e.key, mail.language, nullif(r.pool_key, 0)),
        'values', jsonb_build_object('count', r.quantity),
        'footnote', 'keepPlacePrivate',
        'links', jsonb_build_array(jsonb_build_object(
            'label', 'viewPlace', 'path', format('/?event=%s#waitlist=%s', e.id, r.secret))))
    FROM requests r, events e
    WHERE r.mailbox = mailbox_of(mail.email) AND lower(r.email) = lower(mail.email)
      AND r.line_key + 0 = e.key AND e.key = mail.event_key
      AND r.state IN ('waiting', 'offered') AND r.secret IS NOT NULL
$$;
