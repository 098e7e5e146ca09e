-- Makes an entry count, now that its address's reader has followed the link. If the mailbox has an
-- entry already, that one stays and its link is mailed again.
--
-- outcome: confirmed (with the entry's key), no_request, too_late or address_in_use.
CREATE OR REPLACE FUNCTION confirm_for_ballot(
    proof confirmations, p_request_id text, OUT outcome text, OUT key text)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    ballot constant ballots := lock_ballot(proof.line_key, true);
    entry ballot_entries;
BEGIN
    SELECT * INTO entry
    FROM ballot_entries
    WHERE (customer_id, is_guest, ballot_key) = (proof.customer_id, proof.is_guest, ballot.key)
      AND mailbox = proof.mailbox
    FOR UPDATE;

    IF NOT FOUND THEN
        outcome := 'no_request';
        RETURN;
    ELSIF NOT entry.is_confirmed AND ballot_state(ballot) NOT IN ('scheduled', 'open') THEN
        outcome := 'too_late';
        RETURN;
    ELSIF NOT entry.is_confirmed THEN
        UPDATE ballot_entries SET is_confirmed = true WHERE id = entry.id;
        PERFORM owe_entry_mail(entry, p_request_id);
    END IF;
    outcome := 'confirmed';
    key := entry.key;
EXCEPTION WHEN unique_violation THEN
    outcome := 'address_in_use';
    DELETE FROM ballot_entries WHERE id = entry.id AND NOT is_confirmed;
    PERFORM owe_entry_mail(first, p_request_id)
    FROM ballot_entries first
    WHERE mailbox = entry.mailbox AND ballot_key = ballot.key AND is_confirmed;
END
$$;
