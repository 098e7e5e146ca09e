-- The sales export's CSV rows for the next few orders: one for each ticket. `last_order` is the next
-- call's `p_after`, and null at the end. The first page starts with the header. No row if there is
-- no such event.
CREATE OR REPLACE FUNCTION export_page(p_event_id text, p_after uuid)
RETURNS TABLE (csv text, last_order uuid)
LANGUAGE plpgsql STABLE
SET enable_seqscan = off
SET jit = off
SET timezone = 'UTC' -- so that the event's zone lasts only for this call
AS $$
DECLARE
    local_time constant text := 'YYYY-MM-DD HH24:MI:SS'; -- which a spreadsheet reads as a time
    zone constant text := (SELECT settings ->> 'timeZone' FROM events WHERE id = p_event_id);
BEGIN
    PERFORM set_config('timezone', current_zone_name(coalesce(zone, 'UTC')), true);
    RETURN QUERY
    SELECT concat(CASE WHEN p_after IS NULL
                       THEN E'\uFEFForderId,ticketId,status,seat,section,row,number,slot,tier,'
                            'price,currency,customerId,email,orderedAt,usedAt,priceMajor,'
                            'orderedAtLocal,usedAtLocal,timeZone,voidedAs,faceValue,discount,fee,tax,'
                            'code,provider,paymentId,orderReference,ticketReference,receipt,name'
                            || E'\r\n'
                  END, page.csv),
           page.last_order
    FROM events,
         LATERAL (
             SELECT string_agg(concat_ws(',',
                        o.id, t.id, t.status, csv_cell(seat), csv_cell(section),
                        csv_cell(row_label), csv_cell(number), csv_cell(slot), csv_cell(tier),
                        price, o.currency,
                        csv_cell((SELECT id FROM customers WHERE key = o.customer_key)),
                        csv_cell(o.email), rfc3339(o.created_at), coalesce(rfc3339(used_at), ''),
                        major_units(price, o.currency), to_char(o.created_at, local_time),
                        coalesce(to_char(used_at, local_time), ''), zone,
                        coalesce(voided_as(refund_id), ''), face_value, discount, fee, t.tax,
                        csv_cell(o.promo_code), coalesce(p.provider, ''), csv_cell(p.id),
                        reference, ticket_reference(reference, t.line),
                        coalesce(o.receipt_number::text, ''),
                        csv_cell((SELECT name FROM ticket_names
                                  WHERE order_id = o.id AND line = t.line)))
                        || E'\r\n', '' ORDER BY o.serial, t.line) AS csv,
                    (array_agg(o.id ORDER BY o.serial DESC))[1] AS last_order
             FROM sold_orders_after(events.key, p_after) o
                  LEFT JOIN LATERAL (SELECT id, provider FROM payments
                                     WHERE order_id = o.id::text AND outcome = 'applied'
                                     OFFSET 0) p ON true,
                  order_reference(o.serial) reference,
                  LATERAL (SELECT * FROM tickets JOIN order_lines USING (order_id, line)
                           WHERE order_id = o.id AND replaced_at = 'infinity' OFFSET 0) t
         ) page
    WHERE events.id = p_event_id;
END
$$;
