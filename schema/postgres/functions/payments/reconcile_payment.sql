-- Brings a payment's tickets, refunds and flags into agreement with its reversals. It reads only
-- what is stored, so the order in which they came does not matter, and a repeat changes nothing.
-- The caller has locked the payment's order, or its id if it has no order.
--
-- Returns the seats that were freed, or null if no ticket was voided.
CREATE OR REPLACE FUNCTION reconcile_payment(payment payments, p_request_id text)
RETURNS json
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    taken bigint;
    pays_for uuid; -- the order that it paid a dearer slot for
    is_refunded boolean;
    totals record;
    in_force record;
    has_tickets boolean;
    freed_seats json;
BEGIN
    PERFORM FROM reversals WHERE payment_id = payment.id;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    taken := taken_back(payment);

    -- With all of the money gone, by reversals and by our own payouts, the tickets go too. If it
    -- went by refunds alone, the buyer was meant to have it, and is owed it should one of them fail.
    IF payment.outcome = 'applied' AND taken > 0
       AND taken + (SELECT coalesce(sum(amount), 0) FROM refunds
                    WHERE payment_id = payment.id AND settled_at IS NOT NULL) >= payment.amount THEN
        SELECT bool_and(kind = 'refund') INTO is_refunded
        FROM reversals
        WHERE payment_id = payment.id AND restored_at IS NULL;
        SELECT order_id INTO pays_for FROM exchanges WHERE id = payment.order_id::uuid;

        -- Of several payments, one that no longer pays for a ticket voids none. Nor does a
        -- difference that the operator has given back.
        IF pays_for IS NULL AND NOT is_exchanged(payment.order_id::uuid)
                OR unspent(payment) > 0 AND NOT (is_refunded AND pays_for IS NOT NULL) THEN
            freed_seats := void_tickets(payment, NULL, 'reversed', is_refunded, NULL, p_request_id);
        END IF;
    END IF;

    SELECT coalesce(sum(amount + withheld), 0) AS owed,
           coalesce(sum(waived), 0) AS waived,
           coalesce(sum(kept), 0) AS kept,
           coalesce(sum(amount) FILTER (WHERE settled_at IS NOT NULL), 0) AS paid,
           coalesce(sum(amount) FILTER (WHERE settled_at IS NULL), 0) AS due,
           coalesce(max(created_at), '-infinity') AS last_voided_at
    INTO totals
    FROM refunds
    WHERE payment_id = payment.id;

    -- What was taken back counts first for the tickets that were voided with no payout, and the
    -- rest of it against what is owed. A fee that was kept is neither, so the buyer does not get it
    -- back by disputing a part as well.
    PERFORM adjust_refunds(
        payment,
        (greatest(0, totals.owed - totals.paid - greatest(0, taken - totals.waived))
         - totals.due)::bigint,
        p_request_id);

    SELECT count(*) AS reversals,
           coalesce(sum(amount) FILTER (WHERE kind = 'refund'), 0) AS refunded
    INTO in_force
    FROM reversals
    WHERE payment_id = payment.id AND restored_at IS NULL;

    -- The operator must look at money that went back for no void ticket, or went back twice, and
    -- at any part that they have not answered by voiding something. So too at a failed refund that
    -- may have been their payout by hand, and at a `restored` that may be meant for another reversal.
    has_tickets := payment.outcome = 'applied'
                   AND totals.owed + totals.waived + totals.kept < payment.amount;
    UPDATE reversals
    SET order_id = payment.order_id,
        event_key = payment.event_key,
        flagged = NOT dismissed AND CASE
            WHEN restored_at IS NULL
                THEN taken + totals.paid > totals.owed + totals.waived
                     OR (has_tickets AND received_at > totals.last_voided_at)
                     OR currency <> payment.currency
            WHEN kind = 'refund' THEN settled_by_hand(payment.id, restored_at) > in_force.refunded
            ELSE kind = 'notice' AND unmatched AND in_force.reversals > 0
        END
    WHERE payment_id = payment.id;
    RETURN freed_seats;
END
$$;
