-- Tells a buyer that tickets which they handed back have not sold, and lists all that are theirs.
CREATE OR REPLACE FUNCTION mail_of_unsold(mail mails)
RETURNS jsonb
LANGUAGE sql AS $$
    SELECT mail_to_holder(mail) || '{"occasion": "returnUnsold"}'
    WHERE EXISTS (SELECT FROM returns JOIN tickets USING (order_id, line)
                  WHERE order_id = mail.order_id AND state = 'unsold' AND status = 'valid')
$$;
