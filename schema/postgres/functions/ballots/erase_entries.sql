-- Erases ballot entries, and the address on their mails. One that a list has or is about to have
-- keeps its line, which names nobody, so that the list and every rank stay as they are.
CREATE OR REPLACE FUNCTION erase_entries(entries ballot_entries[])
RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    entry ballot_entries;
    ballot ballots;
BEGIN
    FOREACH entry IN ARRAY entries LOOP
        ballot := lock_ballot((SELECT line_key FROM ballots WHERE key = entry.ballot_key), true);
        DELETE FROM ballot_entries
        WHERE id = entry.id AND (ballot_state(ballot) IN ('scheduled', 'open') OR NOT is_confirmed);
        UPDATE ballot_entries
        SET customer_id = NULL, email = NULL, mailbox = NULL, key = NULL, language = NULL
        WHERE id = entry.id;

        WITH erased AS (
            UPDATE mails
            SET email = NULL, sender = NULL,
                status = CASE WHEN status = 'sent' THEN status ELSE 'dropped' END
            WHERE email IS NOT NULL AND address_digest(email) = address_digest(entry.email)
              AND kind LIKE 'ballot%'
              AND event_key IN (SELECT key FROM ballot_nights(ballot.line_key))
            RETURNING id
        )
        DELETE FROM parked WHERE mail_id IN (SELECT id FROM erased);
    END LOOP;
END
$$;
