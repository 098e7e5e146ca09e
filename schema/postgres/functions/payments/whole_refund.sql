-- A refund, with the sums of its parts on the order's other payments added in: see owe_back().
CREATE OR REPLACE FUNCTION whole_refund(p_refund_id uuid)
RETURNS refunds
LANGUAGE plpgsql STABLE STRICT
SET enable_seqscan = off
AS $$
DECLARE
    whole refunds;
BEGIN
    SELECT * INTO whole FROM refunds WHERE id = p_refund_id;
    SELECT whole.amount + coalesce(sum(amount), 0), whole.withheld + coalesce(sum(withheld), 0),
           whole.waived + coalesce(sum(waived), 0), whole.kept + coalesce(sum(kept), 0)
    INTO whole.amount, whole.withheld, whole.waived, whole.kept
    FROM refunds
    WHERE part_of = p_refund_id;
    RETURN whole;
END
$$;
