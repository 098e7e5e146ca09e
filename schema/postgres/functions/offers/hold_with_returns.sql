-- hold(), for an offer, which may also have returned places.
--
-- A returned place stays sold to its seller until its buyer has paid, so nobody else can take it. It
-- is free only inside this transaction, where hold()'s choosers put it together with free places and
-- other returns. The offer's line then names the place, and the return names the offer.
--
-- Returns are lent one at a time, so that unsold places go first, and then the oldest returns. After a
-- dozen in vain the steps grow, so that thousands take only some sixty. A child's ticket goes before
-- any other, so that it is not the one left over. Nobody is offered their own. No lock is waited for,
-- since these places are not taken in the lock order.
CREATE OR REPLACE FUNCTION hold_with_returns(
    p jsonb, OUT outcome text, OUT body text, OUT gate_hints json)
LANGUAGE plpgsql AS $$
DECLARE
    ask constant hold_request := jsonb_populate_record(NULL::hold_request, p);
    event events;
    step record;
    locked returns[];
    lent returns[];
    offer orders;
BEGIN
    SELECT * INTO outcome, body, gate_hints FROM hold(p);
    IF outcome <> 'not_enough_places' THEN
        RETURN;
    END IF;
    SELECT * INTO STRICT event FROM events WHERE id = ask."eventId";

    FOR step IN
        SELECT array_agg(key) AS place_keys
        FROM (SELECT place.key, place.pool_key, row_number() OVER (
                         PARTITION BY place.pool_key
                         ORDER BY tier.needs IS NULL, r.created_at, r.line) AS nth
              FROM lendable_places(event.key) place
              JOIN returns r ON r.order_id = place.order_id AND r.place_key = place.key AND r.state = 'open'
              JOIN order_lines l ON l.order_id = r.order_id AND l.line = r.line
              JOIN orders o ON o.id = r.order_id
              JOIN customers seller ON seller.key = o.customer_key
              LEFT JOIN unnest((event.pricing).tiers) tier ON tier.id = l.tier
              WHERE l.slot IS NOT DISTINCT FROM ask.slot
                AND (p -> 'sections' ? coalesce(place.section, l.section)) IS NOT FALSE
                AND (seller.id, seller.is_guest) <> (ask."customerId", ask."isGuest")
                AND (mailbox(o.email) = mailbox(ask.email)) IS NOT TRUE) ranked,
             LATERAL (SELECT least(nth, ask.quantity) + floor(8 * ln(greatest(1, nth - ask.quantity + 1))))
                 its (turn)
        WHERE nth <= ask.quantity OR pool_key IS NULL -- any seat may be the one beside another
        GROUP BY turn
        ORDER BY turn
    LOOP
        locked := ARRAY(SELECT r
                        FROM returns r
                        JOIN places place ON place.key = r.place_key AND place.order_id = r.order_id
                        WHERE r.event_key = event.key AND r.state = 'open'
                          AND r.place_key = ANY (step.place_keys)
                        FOR NO KEY UPDATE SKIP LOCKED);
        IF (SELECT count(*) FROM unnest(locked) r WHERE NOT is_on_offer(r))
                < cardinality(step.place_keys) THEN
            outcome := 'try_again';
            EXIT;
        END IF;
        lent := lent || locked;
        UPDATE places SET order_id = NULL, held_until = NULL WHERE key = ANY (step.place_keys);

        SELECT * INTO outcome, body, gate_hints FROM hold(p);
        EXIT WHEN outcome <> 'not_enough_places';
    END LOOP;

    UPDATE places
    SET order_id = r.order_id, held_until = 'infinity'
    FROM unnest(lent) r
    WHERE key = r.place_key;

    UPDATE returns
    SET offer_id = ask."orderId"
    WHERE outcome = 'created' AND event_key = event.key AND state = 'open'
      AND place_key IN (SELECT place_key FROM order_lines WHERE order_id = ask."orderId");
    IF FOUND THEN
        PERFORM cap_prices(event, ask."orderId");
        UPDATE orders
        SET takes_returns = true,
            total = (SELECT sum(price) FROM order_lines WHERE order_id = orders.id),
            expires_at = least(expires_at, returns_end(event, pool_key))
        WHERE id = ask."orderId"
        RETURNING * INTO offer;
        UPDATE places
        SET held_until = offer.expires_at
        WHERE key IN (SELECT place_key FROM order_lines WHERE order_id = offer.id) AND order_id = offer.id;
        body := order_json(offer, event.id);
    END IF;
END
$$;
