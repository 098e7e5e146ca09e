-- Holds places, all or none, and makes the PENDING order. It checks the buyer and the party, has a
-- chooser lock the places, and has price_lines() price them. The type hold_request describes `p`.
--
-- outcome: created or repeated (body: the order), or else the code of the refusal (body: its
-- particulars). `gate_hints` tell the gate what it did not know: see give_back.lua. Two outcomes
-- ask for another call. try_again means that other buyers had locked the places, and the next call
-- should wait for their locks. sweep_first means that lapsed holds still have places.
--
-- A night of a tour is sold on the tour's terms: its line, its opening and its limit replace the
-- night's own. The customer's row is then the tour's, so one lock covers all nights. line_changed
-- means that the caller's catalog is behind, and has checked the turn against the wrong line.
--
-- An offer, which only make_offer() can ask for, needs no turn and may come before the opening.
--
-- PostgreSQL sets up each statement and each expression anew in every transaction, which costs more
-- than running it. So what few holds need stands behind one condition. PERFORM counts as a statement,
-- and assigning a function's result does not.
--
-- It and confirm() rely on the planner's settings of the sale's connections: see db/pools.c.
CREATE OR REPLACE FUNCTION hold(
    p jsonb,
    OUT outcome text,
    OUT body text,
    OUT gate_hints json)
LANGUAGE plpgsql AS $$
DECLARE
    ask constant hold_request := jsonb_populate_record(NULL::hold_request, p);
    -- Shared with all buyers, and against a change of currency: see put_event().
    locked constant boolean := pg_advisory_xact_lock_shared(7003, hashtext(ask."eventId")) IS NULL;
    -- These two do is_barred()'s work with no statement of their own. No bar binds the box office.
    subjects constant text[] :=
        CASE WHEN ask.office IS NULL THEN bar_subjects(ask."customerId", ask.email) END;
    subjects_locked constant integer := num_nulls(pg_advisory_xact_lock_shared(7020, hashtext(subjects[1])),
                                                  pg_advisory_xact_lock_shared(7020, hashtext(subjects[2])));
    event record;
    buyer bigint;
    the_order orders;
    owned record;
    allowed_at timestamptz;
    the_tour integer; -- these two stay null unless a fan buys from a tour
    longest_hold integer;
    party record;
    pricing pricing; -- these four stay null for a plain hold on a plain event
    tiers tier[];
    code codes;
    slot pools;
    next_lapse timestamptz;
    choice choice;
    priced record;
    at timestamptz;
    expiry timestamptz;
    made record;
BEGIN
    -- Most buyers are new, and a customer's row that we insert is ours until we commit.
    WITH the_event AS (
        SELECT key, tour_key, currency, hold_seconds, opens_at, closes_at, e.pricing,
               has_list, awaits_ballot,
               CASE WHEN ask.office IS NULL THEN max_per_customer ELSE ask.quantity END AS most,
               ask."mayCreate" AND (ask.office IS NOT NULL OR ask."offerUntil" IS NOT NULL
                                    OR coalesce(ask."turnNumber" > dead_up_to, NOT has_queue)) AS admits
        FROM events e
        WHERE id = ask."eventId" AND hidden_since IS NULL
    ), newcomer AS (
        INSERT INTO customers (id, is_guest, scope_key)
        SELECT ask."customerId", ask."isGuest", key
        FROM the_event
        WHERE admits AND tour_key IS NULL AND ask."tourId" IS NULL
        ON CONFLICT DO NOTHING
        RETURNING key
    )
    SELECT *, (SELECT key FROM newcomer) AS newcomer, (SELECT refusal FROM database_refusal()) AS doubt,
           EXISTS (SELECT FROM bars_on(subjects, key, tour_key)) AS is_barred
    INTO event
    FROM the_event;

    buyer := event.newcomer;
    IF buyer IS NULL THEN
        IF event.key IS NULL THEN
            outcome := 'no_event';
            RETURN;
        ELSIF ask.office IS NULL AND (event.tour_key IS NOT NULL OR ask."tourId" IS NOT NULL) THEN
            SELECT key, opens_at, least(closes_at, event.closes_at), max_per_customer,
                   ask."mayCreate" AND (ask."offerUntil" IS NOT NULL
                                        OR coalesce(ask."turnNumber" > dead_up_to, NOT has_queue)),
                   (SELECT max(hold_seconds) FROM events WHERE tour_key = tours.key)
            INTO the_tour, event.opens_at, event.closes_at, event.most, event.admits, longest_hold
            FROM tours
            WHERE key = event.tour_key AND id = ask."tourId";
            IF NOT FOUND THEN
                outcome := 'line_changed';
                RETURN;
            END IF;
        END IF;
        buyer := lock_customer(coalesce(the_tour, event.key), ask."customerId", ask."isGuest",
                               event.admits);
        SELECT * INTO the_order
        FROM orders
        WHERE customer_key = buyer AND idempotency_key = ask."idempotencyKey";

        IF FOUND AND the_order.request_digest = decode(ask."requestDigest", 'hex') THEN
            PERFORM wait_for_standby();
            outcome := 'repeated';
            body := order_json(the_order, ask."eventId");
            RETURN;
        ELSIF FOUND THEN
            outcome := 'idempotency_key_reused';
            RETURN;
        END IF;
    END IF;

    at := clock_timestamp();
    outcome := CASE
        WHEN event.doubt IS NOT NULL THEN event.doubt
        WHEN event.awaits_ballot AND ask.office IS NULL AND ask."offerUntil" IS NULL THEN 'ballot_pending'
        WHEN ask.office IS NULL AND (at < event.opens_at AND ask."offerUntil" IS NULL OR at >= event.closes_at)
        THEN 'not_on_sale'
        WHEN NOT event.admits THEN 'not_admitted'
        WHEN event.is_barred THEN 'barred'
    END;
    IF outcome IS NOT NULL THEN
        RETURN;
    END IF;

    IF ask.quantity > event.most OR (event.newcomer IS NULL AND ask.office IS NULL) THEN
        SELECT * INTO owned FROM customer_places(buyer, at);
        allowed_at := hold_allowance_returns_at(
            buyer, make_interval(secs => coalesce(longest_hold, event.hold_seconds)), at);
        IF owned.places + ask.quantity > event.most THEN
            outcome := 'limit_exceeded';
            gate_hints := json_build_object('owned', owned.places,
                                            'ownedMs', ms_between(at, owned.sure_until));
            RETURN;
        ELSIF allowed_at > at AND ask."offerUntil" IS NULL THEN
            outcome := 'hold_allowance_spent';
            body := to_json(rfc3339(allowed_at + interval '999 microseconds'));
            RETURN;
        END IF;
    END IF;

    IF p ?| '{tiers, code, office}' OR NOT is_plain(event.pricing) THEN
        party := read_party(event.key, event.pricing, event.currency, ask, p);
        IF party.refusal IS NOT NULL THEN
            outcome := party.refusal;
            body := party.particulars;
            RETURN;
        END IF;
        pricing := party.pricing;
        tiers := party.tiers;
        code := party.code;
        slot := party.slot;
        p := party.criteria;
    END IF;

    IF ask.seats IS NOT NULL THEN
        choice := choose_seats(event.key, ask.seats, ask.office IS NOT NULL);
    ELSIF ask.office @> '{"blocked": true}' THEN
        choice := choose_blocked(event.key, slot, p);
    ELSE
        -- A search sees a lapsed hold's places only once they have been freed.
        next_lapse := next_lapse(event.key, at);
        IF next_lapse <= at AND ask.swept IS NOT TRUE THEN
            choice.refusal := 'sweep_first';
        ELSIF ask.slot IS NOT NULL THEN
            choice := choose_in_slot(slot, ask.quantity, ask.wait IS TRUE);
        ELSE
            choice := choose_best(event.key, p, ask.wait IS TRUE);
        END IF;
    END IF;
    at := clock_timestamp();

    IF choice.refusal IS NOT NULL THEN
        IF choice.refusal = 'not_enough_places' AND next_lapse <= at THEN
            choice.refusal := 'sweep_first';
        ELSIF choice.refusal = 'not_enough_places' THEN
            -- Once a slot's sale has ended, the gate must no longer call it full.
            choice.gate_hints := json_build_object(
                'largestParty', coalesce(choice.largest_party, 0),
                'largestPartyMs', ms_between(at, least(next_lapse(event.key, at),
                                                       (choice.pool).sales_end_at)));
        END IF;
        outcome := choice.refusal;
        body := choice.particulars;
        gate_hints := choice.gate_hints;
        RETURN;
    END IF;

    IF event.has_list THEN
        IF (CASE WHEN ask.office IS NOT NULL THEN list_wants_from_office(event.key, choice, ask)
                 ELSE list_wants(event.key, (choice.pool).key, choice.place_keys,
                                 ask."offerPlace", ask."offerPassed") END) THEN
            outcome := 'waiting_list';
            RETURN;
        END IF;
    END IF;

    priced := price_lines(ask, choice, pricing, tiers, code);
    outcome := CASE
        WHEN NOT pool_is_open(choice.pool, at) THEN 'slot_not_on_sale'
        WHEN priced.broken_rule IS NOT NULL THEN 'tier_rule'
        WHEN priced.total <> ask."expectedTotal" THEN 'price_changed'
    END;
    IF outcome IS NOT NULL THEN
        body := coalesce(priced.broken_rule, priced.total::text);
        RETURN;
    END IF;

    expiry := coalesce(ask."offerUntil",
                       date_trunc('milliseconds', at) + make_interval(secs => event.hold_seconds));
    IF priced.code IS NOT NULL THEN
        -- The box office moves its orders' ends, so their uses last until end_hold().
        outcome := take_code_use(code.key, ask."orderId",
                                 CASE WHEN ask.office IS NULL THEN expiry ELSE 'infinity' END);
        IF outcome IS NOT NULL THEN
            RETURN;
        END IF;
    END IF;

    WITH held AS (
        UPDATE places
        SET order_id = ask."orderId", held_until = expiry
        WHERE key = ANY (choice.place_keys)
          AND place_status(blocked AND ask.office IS NULL, held_until, at) = 'AVAILABLE'
        RETURNING true
    ), lines AS (
        INSERT INTO order_lines SELECT (line).* FROM (SELECT unnest(priced.lines) AS line) each
    )
    INSERT INTO orders (id, event_key, customer_key, pool_key, status, quantity, limit_applied,
                        total, currency, tax, order_key, email, turn_number, idempotency_key,
                        request_digest, language, created_at, expires_at, changed_at, promo_code)
    VALUES (ask."orderId", event.key, buyer, (choice.pool).key, 'PENDING',
            ask.quantity, event.most, priced.total, event.currency, pricing.tax, ask."orderKey",
            ask.email, ask."turnNumber", ask."idempotencyKey", decode(ask."requestDigest", 'hex'),
            ask.language, at, expiry, at, priced.code)
    RETURNING serial, cardinality(ARRAY(SELECT * FROM held)) AS places INTO made;
    IF made.places <> ask.quantity THEN
        RAISE 'locked places changed under a hold' USING ERRCODE = 'OS001';
    END IF;

    outcome := 'created';
    body := to_json((ask."orderId", ask."orderKey", ask."eventId", 'PENDING', priced.total,
                     event.currency, rfc3339(expiry), priced.items, '{}', NULL,
                     rfc3339(pay_by(at, expiry, priced.total)), ask.email, pricing.tax, priced.code,
                     order_reference(made.serial), NULL)::order_document);
END
$$;
