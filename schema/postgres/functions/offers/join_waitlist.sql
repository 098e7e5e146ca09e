-- Puts an applicant on an event's list, or changes the request that they have there. `p` is the
-- applicant (see offers/offers.h) with quantity, accessible and perhaps section, slot, maxPrice and
-- receipt. Its locks are the event's and the bars', both shared, then the customer's id
-- (7037), the mailbox (7038) and the request's row.
--
-- A place was taken for certain wishes. Once offers are being made, it can only be kept for narrower
-- ones, or a fan could hold the front with wishes that nothing meets, and sell it on. The same goes
-- for a confirmed address. Any other change is refused, so that no place is lost unawares.
--
-- outcome: joined (body: the request), or a refusal (body: its particulars).
CREATE OR REPLACE FUNCTION join_waitlist(
    p_event_id text, p jsonb, p_request_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    event events;
    line lines;
    slot pools;
    list waiting_lists;
    old requests;
    new requests;
    buyer bigint;
    line_place bigint;
BEGIN
    PERFORM pg_advisory_xact_lock_shared(7003, hashtext(p_event_id));
    SELECT * INTO event FROM events WHERE id = p_event_id AND hidden_since IS NULL;
    SELECT * INTO line FROM lines WHERE key = coalesce(event.tour_key, event.key);
    IF p ? 'key' THEN
        old := find_request(event.key, p);
        p := p || jsonb_build_object('customerId', old.customer_id, 'isGuest', old.is_guest);
    END IF;
    outcome := CASE
        WHEN event.key IS NULL THEN 'no_event'
        WHEN p ? 'key' AND old.key IS NULL THEN 'no_request'
        WHEN clock_timestamp() NOT BETWEEN line.opens_at AND least(line.closes_at, event.closes_at)
            THEN 'not_on_sale'
        WHEN event.awaits_ballot THEN 'ballot_pending'
        WHEN is_barred(event.key, p ->> 'customerId', p ->> 'email') THEN 'barred'
    END;
    IF outcome IS NULL THEN
        SELECT * INTO slot FROM pools WHERE event_key = event.key AND is_slot AND name = p ->> 'slot';
        SELECT * INTO outcome, body FROM wishes_refusal(event, slot, p);
    END IF;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    list := take_over(event.key, coalesce(slot.key, 0));
    PERFORM pg_advisory_xact_lock(7037, hashtext(p ->> 'customerId'));
    old := find_request(event.key, p);
    IF old.state NOT IN ('unconfirmed', 'waiting', 'offered') THEN
        old := NULL;
    END IF;
    SELECT key INTO buyer FROM customers
    WHERE id = p ->> 'customerId' AND is_guest = (p -> 'isGuest')::boolean AND scope_key = line.key;
    line_place := place_from_line(list, line, buyer, p -> 'receipt');

    new := old;
    new.quantity := p -> 'quantity';
    new.choices := ARRAY[choice_of(event.key, p ->> 'section', slot.name)];
    new.pool_key := coalesce(slot.key, 0);
    new.max_price := p ->> 'maxPrice';
    new.accessible := p -> 'accessible';
    IF old.key IS NULL OR p @> '{"emailIsGiven": true}' AND lower(p ->> 'email') <> lower(old.email) THEN
        new.email := p ->> 'email';
        new.mailbox := mailbox_of(new.email);
        new.secret := p ->> 'newKey';
        -- A rehearsal mails nobody, so nobody could confirm.
        new.state := CASE WHEN p @> '{"confirmed": true}' OR NOT is_real(event) THEN 'waiting'
                          ELSE 'unconfirmed' END;
    END IF;

    outcome := CASE
        WHEN list.is_ending
             OR list.event_key IS NULL AND NOT event.settings @> '{"waitlist": {"enabled": true}}'
            THEN 'waitlist_off'
        WHEN list.event_key IS NULL THEN 'waitlist_not_open'
        WHEN p ? 'key' AND old.key IS NULL THEN 'request_ended'
        WHEN old.state = 'offered' THEN CASE WHEN new IS DISTINCT FROM old THEN 'offer_open' END
        WHEN new.email IS NULL THEN 'needs_email'
        WHEN new.quantity + (SELECT places FROM customer_places(buyer, clock_timestamp()))
             > CASE WHEN event.tour_key IS NULL THEN event.max_per_customer
                    ELSE (SELECT max_per_customer FROM tours WHERE key = line.key) END
            THEN 'limit_exceeded'
        WHEN old.state = 'waiting' AND new.email <> old.email
             OR new.pool_key <> old.pool_key
             OR clock_timestamp() >= list.offers_from
                AND (new.quantity > old.quantity OR new.accessible <> old.accessible
                     OR new.choices <> old.choices AND old.choices <> ARRAY[choice_of(event.key, NULL, NULL)]
                     OR coalesce(new.max_price, 2 ^ 62) > old.max_price)
            THEN 'would_lose_place'
    END;
    IF outcome IS NULL AND new.state = 'waiting' AND old.state IS DISTINCT FROM 'waiting' THEN
        outcome := CASE WHEN (mailbox_request(event.key, new.mailbox)).key IS NOT NULL
                        THEN 'address_in_use' END;
    ELSIF outcome IS NULL AND new.state = 'unconfirmed' THEN
        outcome := ask_confirmation('waitlist', event.key, p || jsonb_build_object('email', new.email),
                                    p_request_id);
    END IF;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    IF old.key IS NULL THEN
        INSERT INTO requests (line_key, customer_id, is_guest, email, mailbox, secret, language, state,
                              quantity, choices, pool_key, max_price, accessible, place)
        VALUES (event.key, p ->> 'customerId', (p -> 'isGuest')::boolean, new.email, new.mailbox,
                new.secret, p ->> 'language', new.state, new.quantity, new.choices, new.pool_key,
                new.max_price, new.accessible, coalesce(line_place, nextval('request_places')))
        RETURNING * INTO new;
    ELSIF old.state <> 'offered' AND (new IS DISTINCT FROM old OR line_place < old.place) THEN
        UPDATE requests
        SET (email, mailbox, secret, state, quantity, choices, max_price, accessible, place, changed_at)
            = (new.email, new.mailbox, new.secret, new.state, new.quantity, new.choices, new.max_price,
               new.accessible, least(place, line_place), clock_timestamp())
        WHERE key = old.key AND state = old.state
        RETURNING * INTO new;
        IF NOT FOUND THEN
            outcome := CASE (find_request(event.key, p)).state WHEN 'offered' THEN 'offer_open'
                                                               ELSE 'request_ended' END;
            RETURN;
        END IF;
    END IF;

    IF new.state = 'waiting' AND old.state IS DISTINCT FROM 'waiting' THEN
        PERFORM owe_joined_mail(new, p_request_id);
    END IF;
    SELECT 'joined', request_json(new) INTO outcome, body;
END
$$;
