-- What a mail or a PDF says of an order, for common/tickets/printed_order.c. The tickets are the valid
-- ones, or with `p_refund_id` those that the refund voided.
--
-- It is for one holder: the buyer, or the friend of `p_transfer_id`. A friend's has their own link
-- in place of the order's, and nothing about money. Nobody's has another holder's code.
CREATE OR REPLACE FUNCTION printed_order(
    the_order orders, p_refund_id uuid, p_transfer_id uuid DEFAULT NULL)
RETURNS json
LANGUAGE plpgsql
SET enable_seqscan = off
SET timezone = 'UTC' -- so that the event's zone lasts only for this call
AS $$
DECLARE
    event events;
    moment timestamptz;
    doors timestamptz;
    codes_at constant timestamptz := codes_due_at(the_order);
    reference constant text := order_reference(the_order.serial);
    friend transfers;
    is_buyer constant boolean := p_transfer_id IS NULL;
BEGIN
    IF NOT is_buyer THEN
        SELECT * INTO STRICT friend FROM transfers WHERE id = p_transfer_id;
        the_order.language := coalesce(friend.language, the_order.language);
    END IF;
    SELECT * INTO STRICT event FROM events WHERE key = the_order.event_key;
    PERFORM set_config('timezone', current_zone_name(event.settings ->> 'timeZone'), true);
    moment := (SELECT starts_at FROM pools WHERE key = the_order.pool_key);
    IF moment IS NULL THEN -- a slot's own time says when to come
        moment := from_rfc3339(event.settings ->> 'startsAt');
        doors := from_rfc3339(event.settings ->> 'doorsAt');
    END IF;

    RETURN json_build_object(
        'orderId', CASE WHEN is_buyer THEN the_order.id END,
        'reference', reference,
        'orderKey', CASE WHEN is_buyer THEN the_order.order_key END,
        'transferToken', friend.token,
        'language', the_order.language,
        'currency', the_order.currency,
        'eventId', event.id,
        'eventName', event.settings -> 'name',
        'timeZone', event.settings -> 'timeZone',
        'localStart', to_char(moment, 'YYYY-MM-DD"T"HH24:MI:SS"Z"'),
        'localDoors', to_char(doors, CASE WHEN doors::date = moment::date THEN 'HH24:MI'
                                          ELSE 'YYYY-MM-DD"T"HH24:MI' END),
        'venue', nullif(concat_ws(', ',
                                  in_language(event.settings #> '{venue,name}', the_order.language),
                                  in_language(event.settings #> '{venue,address}', the_order.language)),
                        ''),
        'receipt', CASE WHEN is_buyer THEN order_receipt(the_order) END,
        'codesAt', rfc3339(codes_at),
        'resaleNotice', CASE WHEN p_refund_id IS NULL
                             THEN in_language(event.settings -> 'resaleNotice', the_order.language) END,
        'tickets', ARRAY(
            SELECT to_json(ticket)
            FROM (SELECT id, ticket_reference(reference, line) AS reference,
                         CASE WHEN p_refund_id IS NULL AND codes_at IS NULL THEN code END AS code,
                         (SELECT name FROM ticket_names
                          WHERE order_id = the_order.id AND line = tickets.line
                            AND p_refund_id IS NULL) AS name,
                         section,
                         row_label AS row, coalesce(number, seat) AS seat,
                         tier_name(event.pricing, tier, the_order.language) AS "tierName",
                         CASE WHEN is_buyer THEN price END AS price
                  FROM tickets
                  JOIN order_lines USING (order_id, line)
                  WHERE order_id = the_order.id
                    AND (transfer_id IS NOT DISTINCT FROM p_transfer_id
                         OR is_buyer AND p_refund_id IS NOT NULL)
                    AND CASE WHEN p_refund_id IS NULL THEN status = 'valid' AND code IS NOT NULL
                             ELSE refund_id = p_refund_id
                        END
                  ORDER BY line) ticket));
END
$$;
