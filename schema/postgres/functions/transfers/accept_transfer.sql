-- The friend accepts: the offered tickets die, and their lines get new ones that the friend holds.
-- A repeat changes nothing. `p_names` has a name for each ticket, in the order of their lines.
--
-- outcome: accepted (body: the friend's view), no_transfer, transfer_ended (body: its status),
-- barred, or names_needed (body: how many).
CREATE OR REPLACE FUNCTION accept_transfer(
    p_token text, p_names json, p_language text, p_request_id text,
    OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    barred constant boolean := (SELECT is_barred(o.event_key, NULL, t.email)
                                FROM transfers t JOIN orders o ON o.id = t.order_id
                                WHERE token = p_token);
    transfer constant transfers := lock_transfer(p_token);
    the_order orders;
    lines integer[];
    state text;
    needs_names boolean;
    new_ids uuid[];
BEGIN
    IF transfer.id IS NULL THEN
        outcome := 'no_transfer';
        RETURN;
    END IF;
    SELECT * INTO the_order FROM orders WHERE id = transfer.order_id;
    -- The door locks only the ticket. Once these are locked, the status cannot change.
    lines := ARRAY(SELECT line FROM tickets
                   WHERE order_id = the_order.id AND id = ANY (transfer.ticket_ids)
                   ORDER BY line
                   FOR NO KEY UPDATE);
    state := transfer_status(transfer);
    IF state NOT IN ('offered', 'accepted') THEN
        SELECT 'transfer_ended', to_json(state) INTO outcome, body;
        RETURN;
    END IF;

    IF state = 'offered' AND barred THEN
        outcome := 'barred';
        RETURN;
    ELSIF state = 'offered' THEN
        SELECT settings #> '{names,required}' = 'true' INTO needs_names
        FROM events
        WHERE key = the_order.event_key;
        IF needs_names AND json_array_length(p_names) IS DISTINCT FROM cardinality(lines) THEN
            SELECT 'names_needed', to_json(cardinality(lines)) INTO outcome, body;
            RETURN;
        END IF;

        new_ids := replace_tickets(the_order, transfer.ticket_ids, 'transferred', p_request_id);
        UPDATE tickets SET transfer_id = transfer.id WHERE id = ANY (new_ids);
        DELETE FROM ticket_names WHERE order_id = the_order.id AND line = ANY (lines);
        INSERT INTO ticket_names (order_id, line, name)
        SELECT the_order.id, lines[nth], btrim(name)
        FROM json_array_elements_text(p_names) WITH ORDINALITY given (name, nth)
        WHERE needs_names;
        UPDATE transfers
        SET status = 'accepted', language = coalesce(p_language, language),
            changed_at = clock_timestamp()
        WHERE id = transfer.id;
        PERFORM drop_transfer_mails(transfer);
        PERFORM owe_transfer_mail(transfer, 'transfer_answer', p_request_id);
    END IF;
    SELECT 'accepted', friend_view(t) INTO outcome, body FROM transfers t WHERE id = transfer.id;
END
$$;
