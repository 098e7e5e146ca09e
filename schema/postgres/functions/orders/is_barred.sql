-- Whether this customer or this address, of which either may be null, is barred from an event.
--
-- The answer holds until the transaction ends, since bar() waits for it and then finds what it has
-- made. So call this before locking a customer or an order.
CREATE OR REPLACE FUNCTION is_barred(p_event_key integer, p_customer_id text, p_email text)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    subjects constant text[] := bar_subjects(p_customer_id, split_part(p_email, E'\t', 1));
BEGIN
    PERFORM pg_advisory_xact_lock_shared(7020, hashtext(unnest(subjects)));
    RETURN EXISTS (SELECT FROM events e, bars_on(subjects, e.key, e.tour_key) WHERE e.key = p_event_key);
END
$$;
