-- The buyer offers some tickets to an address. They stay the buyer's, and admit, until the friend
-- accepts. A repeat of an open offer answers with that offer.
--
-- Each offer mails whomever the buyer names, so they are counted: for the order, and for the mailbox
-- over all orders. Those that an address has accepted were welcome, and do not count against it.
--
-- outcome: offered (body: the transfer), no_order, order_not_paid, transfers_closed,
-- too_many_offers, or ticket_unavailable (body: the tickets at fault).
CREATE OR REPLACE FUNCTION offer_transfer(
    p_order_id uuid, p_customer_id text, p_is_guest boolean, p_order_key text,
    p_ticket_ids json, p_email text, p_token text, p_request_id text,
    OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    spare_offers constant integer := 10; -- for an order, beyond one for each of its tickets
    max_for_address constant integer := 10; -- in a day
    wanted constant uuid[] := ARRAY(
        SELECT DISTINCT value::uuid FROM json_array_elements_text(p_ticket_ids) ORDER BY 1);
    the_order orders;
    owner customers;
    transfer transfers;
    unavailable uuid[];
BEGIN
    SELECT * INTO the_order FROM orders WHERE id = p_order_id FOR NO KEY UPDATE;
    SELECT * INTO owner FROM customers WHERE key = the_order.customer_key;
    outcome := CASE
        WHEN NOT may_see_order(the_order, owner, p_customer_id, p_is_guest, p_order_key)
            THEN 'no_order'
        WHEN the_order.status <> 'PAID' THEN 'order_not_paid'
        WHEN (SELECT transfer_terms(the_order, e) IS NULL FROM events e
              WHERE key = the_order.event_key) THEN 'transfers_closed'
    END;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    SELECT * INTO transfer
    FROM transfers t
    WHERE order_id = p_order_id AND ticket_ids = wanted AND lower(email) = lower(p_email)
      AND transfer_status(t) = 'offered';
    IF FOUND THEN
        SELECT 'offered', transfer_json(transfer) INTO outcome, body;
        RETURN;
    END IF;

    unavailable := ARRAY(
        SELECT unnest(wanted)
        EXCEPT
        (SELECT id FROM tickets
         WHERE order_id = p_order_id AND status = 'valid' AND used_at IS NULL AND transfer_id IS NULL
           AND id <> ALL (returned_tickets(p_order_id))
         EXCEPT
         SELECT unnest(ticket_ids) FROM transfers t
         WHERE order_id = p_order_id AND transfer_status(t) = 'offered'));
    IF unavailable <> '{}' THEN
        SELECT 'ticket_unavailable', to_json(unavailable) INTO outcome, body;
        RETURN;
    END IF;

    PERFORM pg_advisory_xact_lock(7030, hashtext(mailbox(p_email)));
    IF (SELECT count(*) FROM transfers WHERE order_id = p_order_id)
           >= spare_offers + (SELECT count(*) FROM order_lines WHERE order_id = p_order_id)
       OR (SELECT count(*) FROM transfers
           WHERE mailbox = mailbox_of(p_email) AND status NOT IN ('accepted', 'returned')
             AND created_at > now() - interval '1 day') >= max_for_address THEN
        outcome := 'too_many_offers';
        RETURN;
    END IF;

    -- A lapsed offer of these tickets would come back to life if, say, a scan were undone.
    PERFORM end_transfer(the_order, t, 'buyer', p_request_id)
    FROM transfers t
    WHERE order_id = p_order_id AND status = 'offered' AND ticket_ids && wanted;

    INSERT INTO transfers (order_id, ticket_ids, token, email, mailbox, language)
    VALUES (p_order_id, wanted, p_token, p_email, mailbox_of(p_email), the_order.language)
    RETURNING * INTO transfer;
    PERFORM owe_transfer_mail(transfer, 'transfer_offer', p_request_id);
    PERFORM note_transfer(transfer, 'transferOffered', p_request_id);
    SELECT 'offered', transfer_json(transfer) INTO outcome, body;
END
$$;
