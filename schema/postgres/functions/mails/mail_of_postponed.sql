-- Tells a holder of the postponement that the mail is `about`, with tickets that show the new date.
-- It is dropped once a later postponement or a cancellation has overtaken it.
CREATE OR REPLACE FUNCTION mail_of_postponed(mail mails)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    contents constant jsonb := mail_to_holder(mail);
    the_order orders;
    event events;
    latest changes;
    deadline timestamptz;
    has_tickets boolean;
BEGIN
    SELECT * INTO STRICT the_order FROM orders WHERE id = mail.order_id;
    SELECT * INTO STRICT event FROM events WHERE key = the_order.event_key;
    SELECT * INTO latest FROM postponements_of(the_order) ORDER BY created_at DESC LIMIT 1;
    SELECT max(from_rfc3339(details ->> 'refundsUntil')) INTO deadline FROM postponements_of(the_order);
    has_tickets := EXISTS (SELECT FROM ticket_holders(the_order.id)
                           WHERE transfer_id IS NOT DISTINCT FROM mail.transfer_id);

    IF latest.id IS DISTINCT FROM mail.about OR event.cancelled_by IS NOT NULL
            OR NOT (has_tickets OR the_order.status = 'PENDING') THEN
        RETURN NULL;
    END IF;
    RETURN contents || jsonb_build_object(
        'occasion', CASE WHEN NOT has_tickets THEN 'postponedInvoice'
                         WHEN mail.transfer_id IS NOT NULL THEN 'postponedForFriend'
                         WHEN refund_value(the_order.id) = 0 THEN 'postponedFree'
                         ELSE 'postponed' END,
        'values', jsonb_build_object(
            'start', mail_time(event, from_rfc3339(event.settings ->> 'startsAt')),
            'deadline', mail_time(event, deadline)),
        'message', in_language(latest.message, contents ->> 'language'),
        'attach', contents #> '{order,tickets}' <> '[]' AND codes_due_at(the_order) IS NULL);
END
$$;
