-- Gives up `p_price` of what an order has paid, and owes the buyer all of it but `p_kept`. It comes
-- out of the order's payments, the newest first. What comes out of one in `p_waived` is not owed.
--
-- The order's own payment always gets a refund, whose id is returned and stands for the whole. The
-- caller has locked the customer and the order, and must then reconcile the payments.
CREATE OR REPLACE FUNCTION owe_back(
    p_order_id uuid, p_price bigint, p_kept bigint, p_waived text[], p_reason text, p_note text,
    p_request_id text)
RETURNS uuid
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    payment payments;
    is_own boolean;
    part bigint;
    part_kept bigint;
    refund_id uuid;
    other_ids uuid[];
BEGIN
    FOR payment IN
        SELECT * FROM order_payments(p_order_id) ORDER BY order_id = p_order_id::text, received_at DESC
    LOOP
        is_own := payment.order_id = p_order_id::text;
        part := CASE WHEN is_own THEN p_price ELSE least(p_price, unspent(payment)) END;
        CONTINUE WHEN part = 0 AND NOT is_own;
        p_price := p_price - part;
        part_kept := greatest(0, p_kept - p_price); -- what the older payments cannot cover
        p_kept := p_kept - part_kept;

        refund_id := owe_refund(payment, (part - part_kept) * (payment.id <> ALL (p_waived))::integer,
                                p_reason, p_request_id);
        UPDATE refunds
        SET kept = part_kept, waived = part - part_kept - amount - withheld,
            note = CASE WHEN is_own THEN p_note END
        WHERE id = refund_id;
        IF NOT is_own THEN
            other_ids := other_ids || refund_id;
        END IF;
    END LOOP;

    IF other_ids IS NOT NULL THEN
        UPDATE refunds SET part_of = refund_id WHERE id = ANY (other_ids);
    END IF;
    RETURN refund_id;
END
$$;
