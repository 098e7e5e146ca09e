-- Puts names on an order's items, or on those of a friend's transfer, all or none. A null leaves an
-- item as it is. Staff may change any name, a buyer any until they have paid, and then a holder those
-- that naming_terms() allows. The caller has locked the order.
--
-- Returns null, or a refusal: too_many_names, order_ended, names_not_asked or names_fixed.
CREATE OR REPLACE FUNCTION set_names(
    the_order orders, p_transfer_id uuid, p_names jsonb, p_request_id text)
RETURNS text
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    state constant text := order_status(the_order.status, the_order.expires_at, clock_timestamp());
    lines constant integer[] := ARRAY(
        SELECT line FROM order_lines WHERE order_id = the_order.id AND p_transfer_id IS NULL
        UNION
        SELECT line FROM tickets
        WHERE order_id = the_order.id AND transfer_id = p_transfer_id AND replaced_at = 'infinity'
        ORDER BY line);
    is_staff constant boolean := acting_staff() IS NOT NULL;
    known constant text[] := names_of(the_order.id);
    event events;
    changed_items integer[];
    item integer;
    former text;
    ticket_ids uuid[];
BEGIN
    SELECT * INTO event FROM events WHERE key = the_order.event_key;
    IF jsonb_array_length(p_names) > cardinality(lines) THEN
        RETURN 'too_many_names';
    ELSIF state NOT IN ('PENDING', 'PAID') THEN
        RETURN 'order_ended';
    ELSIF the_order.exchange_of IS NOT NULL -- it has no tickets, and no erasure would find it
          OR NOT is_staff AND NOT event.settings @> '{"names": {"required": true}}' THEN
        RETURN 'names_not_asked';
    END IF;

    -- A name that is sent again is no change, so a repeat succeeds whatever the time. A buyer's
    -- guess at a friend's name must be refused like any other.
    changed_items := ARRAY(
        SELECT nth - 1
        FROM jsonb_array_elements_text(p_names) WITH ORDINALITY given (name, nth)
        WHERE given.name IS NOT NULL
          AND given.name IS DISTINCT FROM CASE
              WHEN p_transfer_id IS NULL THEN known[nth]
              ELSE (SELECT stored.name FROM ticket_names stored
                    WHERE order_id = the_order.id AND line = lines[nth])
          END);
    IF changed_items = '{}' THEN
        PERFORM wait_for_standby();
        RETURN NULL;
    ELSIF state = 'PAID' AND NOT is_staff
          AND (naming_terms(the_order, event, p_transfer_id) -> 'items' @> to_jsonb(changed_items))
              IS NOT TRUE THEN
        RETURN 'names_fixed';
    END IF;

    FOREACH item IN ARRAY changed_items LOOP
        former := (SELECT name FROM ticket_names WHERE order_id = the_order.id AND line = lines[item + 1]);
        INSERT INTO ticket_names VALUES (the_order.id, lines[item + 1], p_names ->> item)
        ON CONFLICT (order_id, line) DO UPDATE SET name = excluded.name;
        PERFORM record_action(
            'order.rename', NULL, the_order.id, jsonb_build_object('name', former),
            jsonb_build_object('name', p_names -> item, 'about', jsonb_build_object('tickets', ARRAY[
                ticket_reference(order_reference(the_order.serial), lines[item + 1])])));
        ticket_ids := ticket_ids || ARRAY(
            SELECT id FROM tickets
            WHERE order_id = the_order.id AND line = lines[item + 1] AND status = 'valid');
    END LOOP;
    PERFORM publish_change('renamed', event.key, the_order.id,
                           jsonb_build_object('ticketIds', ticket_ids), p_request_id)
    WHERE ticket_ids <> '{}';
    RETURN NULL;
END
$$;
