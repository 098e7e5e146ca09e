-- Makes or changes the applicant's entry. `p` is from applicant_read(), with `quantity` and `choices`.
--
-- An address that is not confirmed may be anybody's, so nothing here tells whether it has an entry
-- already. confirm_for_ballot() says that, to whoever reads its mail.
--
-- outcome: entered (body: the entry), or a refusal of ballots/entry.c (body: its particulars).
CREATE OR REPLACE FUNCTION put_entry(
    p_kind text, p_line_id text, p jsonb, p_request_id text, OUT outcome text, OUT body jsonb)
LANGUAGE plpgsql
SET enable_seqscan = off
AS $$
DECLARE
    wanted constant text[] := ARRAY(SELECT jsonb_array_elements_text(p -> 'choices'));
    line lines;
    ballot ballots;
    was ballot_entries;
    entry ballot_entries;
BEGIN
    SELECT * INTO line FROM lines WHERE id = p_line_id AND kind = p_kind AND hidden_since IS NULL;
    ballot := lock_ballot(line.key, true);
    was := find_entry(ballot.key, p);

    entry := was;
    IF NOT p ? 'key' THEN
        entry.customer_id := p ->> 'customerId';
        entry.is_guest := p -> 'isGuest';
        entry.email := CASE WHEN p @> '{"emailIsGiven": true}' THEN p ->> 'email'
                            ELSE coalesce(was.email, p ->> 'email') END;
    END IF;
    IF lower(entry.email) IS DISTINCT FROM lower(was.email) THEN
        entry.key := p ->> 'newKey'; -- the old address's link ends
        entry.is_confirmed := false;
    END IF;
    entry.is_confirmed := entry.is_confirmed OR (lower(entry.email) = lower(p ->> 'jwtEmail')) IS TRUE;

    outcome := CASE
        WHEN ballot.key IS NULL THEN 'no_ballot'
        WHEN ballot_state(ballot) = 'scheduled' THEN 'ballot_not_open'
        WHEN ballot_state(ballot) <> 'open' THEN 'ballot_closed'
        WHEN entry.customer_id IS NULL THEN 'no_entry'
        WHEN was.id IS NULL AND entry.is_guest AND NOT line.settings @> '{"guests": true}'
        THEN 'guests_not_allowed'
        WHEN entry.email IS NULL THEN 'no_address'
        WHEN p ? 'key' AND lower(p ->> 'email') <> lower(was.email) THEN 'key_moves_no_address'
        WHEN (p -> 'quantity')::integer > line.max_per_customer THEN 'limit_exceeded'
        WHEN wanted <> '{}' AND NOT wanted COLLATE "C" <@ ballot_choices(line) THEN 'unknown_choice'
        WHEN (SELECT bool_and(is_barred(key, entry.customer_id, entry.email)) FROM ballot_nights(line.key))
        THEN 'barred'
    END;
    IF outcome IS NULL AND NOT entry.is_confirmed THEN
        outcome := ask_confirmation('ballot', line.key, p || jsonb_build_object(
            'customerId', entry.customer_id, 'isGuest', entry.is_guest, 'email', entry.email), p_request_id);
    END IF;
    IF outcome IS NOT NULL THEN
        body := CASE outcome WHEN 'limit_exceeded' THEN to_jsonb(line.max_per_customer) END;
        RETURN;
    END IF;

    INSERT INTO ballot_entries (ballot_key, customer_id, is_guest, email, mailbox, is_confirmed, key,
                                language, quantity, choices)
    VALUES (ballot.key, entry.customer_id, entry.is_guest, entry.email, mailbox_of(entry.email),
            entry.is_confirmed, entry.key, coalesce(p ->> 'language', was.language),
            (p -> 'quantity')::integer, wanted)
    ON CONFLICT (customer_id, is_guest, ballot_key) DO UPDATE
    SET email = excluded.email, mailbox = excluded.mailbox, language = excluded.language,
        quantity = excluded.quantity, choices = excluded.choices,
        -- The same address may have been entered or confirmed since we read the row.
        (key, is_confirmed) = (
            SELECT CASE WHEN is_same THEN ballot_entries.key ELSE excluded.key END,
                   excluded.is_confirmed OR is_same AND ballot_entries.is_confirmed
            FROM (SELECT lower(ballot_entries.email) = lower(excluded.email)) address (is_same))
    RETURNING * INTO entry;
    IF entry.is_confirmed AND (was.is_confirmed AND was.key = entry.key) IS NOT TRUE THEN
        PERFORM owe_entry_mail(entry, p_request_id);
    END IF;
    outcome := 'entered';
    body := entry_json(entry);
EXCEPTION WHEN unique_violation THEN
    outcome := 'address_in_use';
END
$$;
