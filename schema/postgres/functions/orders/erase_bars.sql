-- The bars' part of erase(): those of these bar_subjects() go, and the action log forgets whom it
-- once barred under them. A digest could keep a bar in force, but would confirm any guess at its
-- subject to whoever can read the database.
CREATE OR REPLACE FUNCTION erase_bars(p_subjects text[])
RETURNS void
LANGUAGE sql AS $$
    DELETE FROM bars WHERE subject = ANY (p_subjects);

    UPDATE actions
    SET after = NULL, reason = NULL, is_erased = true
    WHERE action IN ('customer.bar', 'customer.unbar')
      AND bar_subjects(after ->> 'customerId', after ->> 'email') && p_subjects;
$$;
