-- Mails a link that proves an address, for a waiting list or a ballot. `p` is an applicant: see
-- offers/offers.h. Returns null, or the refusal too_many_addresses.
--
-- Anyone can type any address, so a mailbox gets only a few of these, and the rest are dropped in
-- silence. That cannot lock its owner out, since any of those links will do: see confirm_address().
CREATE OR REPLACE FUNCTION ask_confirmation(p_kind text, p_line_key integer, p jsonb, p_request_id text)
RETURNS text
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    -- Each of these is for a day, which is as long as the rows last.
    for_mailbox_and_line constant integer := 3;
    for_mailbox constant integer := 20;
    addresses_of_customer constant integer := 5;
    gap constant interval := '10 minutes'; -- before a repeat is mailed again
    box constant uuid := mailbox_of(p ->> 'email');
    proof confirmations;
BEGIN
    IF (SELECT count(DISTINCT mailbox) FROM confirmations
        WHERE customer_id = p ->> 'customerId' AND mailbox <> box) >= addresses_of_customer THEN
        RETURN 'too_many_addresses';
    END IF;

    PERFORM pg_advisory_xact_lock(7038, hashtext(box::text));
    INSERT INTO confirmations (kind, line_key, customer_id, is_guest, email, mailbox, token)
    SELECT p_kind, p_line_key, p ->> 'customerId', (p -> 'isGuest')::boolean, p ->> 'email', box,
           p ->> 'token'
    FROM confirmations
    WHERE mailbox = box
    HAVING count(*) < for_mailbox
       AND count(*) FILTER (WHERE (kind, line_key) = (p_kind, p_line_key)) < for_mailbox_and_line
       AND count(*) FILTER (WHERE (kind, line_key, customer_id) = (p_kind, p_line_key, p ->> 'customerId')
                              AND expires_at > clock_timestamp() + interval '1 day' - gap) = 0
    RETURNING * INTO proof;

    IF FOUND THEN
        -- Bulk, so that a crowd which joins at once delays nobody's tickets.
        INSERT INTO mails (event_key, email, language, kind, about, request_id, is_bulk)
        VALUES ((SELECT key FROM events WHERE key = p_line_key), proof.email, p ->> 'language',
                'confirmation', proof.id, p_request_id, true);
    END IF;
    RETURN NULL;
END
$$;
