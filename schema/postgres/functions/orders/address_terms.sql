-- The `may.changeEmail` of a paid order, or null if only staff can change its address. A new address
-- gets new codes, which is a transfer in all but name. A first one replaces nothing, so it is free.
CREATE OR REPLACE FUNCTION address_terms(the_order orders, event events)
RETURNS jsonb
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
    IF the_order.email IS NULL
            AND NOT EXISTS (SELECT FROM mails WHERE order_id = the_order.id AND transfer_id IS NULL) THEN
        RETURN '{"until": null}';
    END IF;
    RETURN transfer_terms(the_order, event);
END
$$;
