-- Asks whoever reads it to confirm their address. It has no words of the applicant's, since anyone
-- can have it sent to any address.
CREATE OR REPLACE FUNCTION mail_of_confirmation(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_build_object(
        'occasion', CASE c.kind WHEN 'ballot' THEN 'confirmEntry' ELSE 'confirmRequest' END,
        'order', CASE WHEN l.kind = 'event' THEN printed_event(l.key, mail.language) END,
        'values', jsonb_build_object('name', in_language(l.settings -> 'name', mail.language)),
        'footnote', 'ignoreIfNotYou',
        'links', jsonb_build_array(jsonb_build_object(
            'label', 'confirmAddress', 'path', format('/?%s=%s#confirm=%s', l.kind, l.id, c.token))))
    FROM confirmations c
    JOIN lines l ON l.key = c.line_key
    WHERE c.id = mail.about AND c.expires_at > clock_timestamp()
$$;
