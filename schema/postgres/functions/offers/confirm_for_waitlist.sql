-- The waiting list's part of confirm_address(). The request keeps the place that it took on joining.
CREATE OR REPLACE FUNCTION confirm_for_waitlist(
    proof confirmations, p_request_id text, OUT outcome text, OUT link_key text)
LANGUAGE plpgsql AS $$
DECLARE
    event constant events := (SELECT e FROM events e WHERE key = proof.line_key);
    request requests;
    earlier requests;
BEGIN
    PERFORM pg_advisory_xact_lock(7037, hashtext(proof.customer_id));
    request := find_request(event.key, jsonb_build_object('customerId', proof.customer_id,
                                                          'isGuest', proof.is_guest));
    link_key := request.secret;
    outcome := CASE
        WHEN request.mailbox IS DISTINCT FROM proof.mailbox OR request.secret IS NULL
             OR request.state = 'left' THEN 'no_request'
        WHEN request.state = 'closed' THEN 'too_late'
        WHEN request.state <> 'unconfirmed' THEN 'confirmed'
        WHEN event.closes_at <= clock_timestamp() THEN 'too_late'
    END;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    earlier := mailbox_request(event.key, proof.mailbox);
    IF earlier.key IS NOT NULL THEN
        -- Most likely the same fan on a new device, who needs the link to their better place.
        DELETE FROM requests WHERE key = request.key;
        PERFORM owe_joined_mail(earlier, p_request_id);
        outcome := 'address_in_use';
        RETURN;
    END IF;

    UPDATE requests SET state = 'waiting', changed_at = clock_timestamp()
    WHERE key = request.key AND state = 'unconfirmed'
    RETURNING * INTO request;
    outcome := CASE WHEN FOUND THEN 'confirmed' ELSE 'no_request' END; -- it has just expired
    IF FOUND THEN
        PERFORM owe_joined_mail(request, p_request_id);
    END IF;
END
$$;
