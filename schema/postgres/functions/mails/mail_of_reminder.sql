-- The links that somebody has asked to have mailed to their address.
CREATE OR REPLACE FUNCTION mail_of_reminder(mail mails)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    max_links constant integer := 50;
    spellings constant text :=
        coalesce((SELECT email FROM reminders WHERE id = mail.about), mail.email);
BEGIN
    RETURN (
        SELECT jsonb_build_object('footnote', 'keepLinksPrivate', 'links', jsonb_agg(
            jsonb_build_object('label', label, 'path', path,
                               'order', printed_event(event_key, mail.language, pool_key))))
        FROM (SELECT * FROM tickets_of_address(spellings) LIMIT max_links) held
        HAVING count(*) > 0);
END
$$;
