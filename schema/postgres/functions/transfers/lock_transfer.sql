-- Locks the order of the transfer that a token opens, and gives the transfer as it is by then. Its
-- id is null if there is none.
CREATE OR REPLACE FUNCTION lock_transfer(p_token text)
RETURNS transfers
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
BEGIN
    PERFORM FROM orders
    WHERE id = (SELECT order_id FROM transfers WHERE token = p_token)
    FOR NO KEY UPDATE;
    RETURN (SELECT t FROM transfers t WHERE token = p_token);
END
$$;
