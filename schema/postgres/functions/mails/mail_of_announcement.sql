-- The operator's message to a holder. It lists no tickets, since it stands for all of their orders.
CREATE OR REPLACE FUNCTION mail_of_announcement(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_set(holder, '{order,tickets}', '[]') || jsonb_build_object(
               'subject', in_language(details -> 'subject', holder ->> 'language'),
               'message', in_language(message, holder ->> 'language'))
    FROM changes, mail_to_holder(mail) holder
    WHERE id = mail.about
$$;
