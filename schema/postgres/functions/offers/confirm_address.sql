-- Follows the link of ask_confirmation(). The link proves the mailbox, whoever caused it to be sent.
-- So if the caller, who may be null, has applied with that mailbox, it is their own application
-- that is confirmed, and not one that a stranger made in their name.
--
-- For each kind, confirm_for_KIND(proof, request id) returns an outcome and the link's key.
--
-- outcome: confirmed (body: {kind, key}), no_request, address_in_use or too_late.
CREATE OR REPLACE FUNCTION confirm_address(
    p_token text, p_customer_id text, p_is_guest boolean, p_request_id text,
    OUT outcome text, OUT body json)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    proof confirmations;
    callers confirmations;
    confirm text;
    link_key text;
BEGIN
    outcome := 'no_request';
    SELECT * INTO proof FROM confirmations WHERE token = p_token AND expires_at > clock_timestamp();
    IF NOT FOUND THEN
        RETURN;
    END IF;

    confirm := format('SELECT * FROM %I($1, $2)', 'confirm_for_' || proof.kind);
    IF p_customer_id IS NOT NULL THEN
        callers := proof;
        callers.customer_id := p_customer_id;
        callers.is_guest := p_is_guest;
        EXECUTE confirm INTO outcome, link_key USING callers, p_request_id;
    END IF;
    IF outcome = 'no_request' THEN
        EXECUTE confirm INTO outcome, link_key USING proof, p_request_id;
    END IF;
    IF outcome = 'confirmed' THEN
        body := json_build_object('kind', proof.kind, 'key', link_key);
    END IF;
END
$$;
