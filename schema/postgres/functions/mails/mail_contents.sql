-- What a mail says, worked out as it is sent, so that it is up to date and no secret is stored in
-- it. Null if there is no longer anything to say, or anybody to say it to.
--
-- A mail of the kind `x` is written by the function mail_of_x(mails), and put into words by
-- common/tickets/mail_text.c. All of these are optional:
--
--   to, language  By default the row's own.
--   occasion      Its words are mail.OCCASION.heading and .text in the catalogues. By default the kind.
--   values        For their placeholders, beside {event}: a string, an integer, {amount, currency}
--                 or a mail_time(). {count} chooses a plural form.
--   subject       The operator's, in place of the heading.
--   message       The operator's, as plain text.
--   order         A printed_order() or a printed_event(). Its tickets are listed.
--   attach        True for the tickets' PDF. If there are no tickets, the mail is dropped.
--   prices        True to list the tickets' prices.
--   receipt       True for the order's receipt.
--   refund        {amount, currency}: a sum that goes back.
--   links         [{label, path, order}]: a key under `mail`, what follows ONSALE_PUBLIC_URL, and
--                 perhaps a printed event to name above it.
--   footnote      A key under `mail`.
CREATE OR REPLACE FUNCTION mail_contents(mail mails)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    contents jsonb;
BEGIN
    PERFORM FROM events
    WHERE key = coalesce(mail.event_key, (SELECT event_key FROM orders WHERE id = mail.order_id))
      AND NOT is_real(events);
    IF FOUND THEN
        RETURN NULL;
    END IF;

    EXECUTE format('SELECT %I($1)', 'mail_of_' || mail.kind) INTO contents USING mail;
    contents := jsonb_build_object('to', mail.email, 'language', mail.language, 'occasion', mail.kind)
                || contents;
    IF contents @> '{"attach": true}' THEN
        contents := hold_back_codes(mail, contents);
    END IF;
    RETURN CASE WHEN contents ->> 'to' IS NOT NULL THEN contents END;
END
$$;
