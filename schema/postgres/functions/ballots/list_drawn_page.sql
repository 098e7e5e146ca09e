-- Puts the page of entries after the rank `p_listed` on the waiting list, each at its rank. Returns
-- the last rank that is now listed.
CREATE OR REPLACE FUNCTION list_drawn_page(ballot ballots, p_listed integer)
RETURNS integer
LANGUAGE plpgsql
SET enable_seqscan = off
SET enable_hashjoin = off
SET enable_mergejoin = off
AS $$
DECLARE
    line constant lines := (SELECT lines FROM lines WHERE key = ballot.line_key);
    names constant text[] := ballot_choices(line);
    ids uuid[];
    by_name jsonb;
    anywhere text[];
    made record;
    keys bigint[] := '{}';
BEGIN
    PERFORM pg_advisory_xact_lock(7040, ballot.key); -- see erase_drawn_request()
    SELECT entries INTO STRICT ids FROM draw_pages WHERE ballot_key = ballot.key AND first_rank = p_listed + 1;

    IF line.kind = 'tour' THEN
        SELECT jsonb_object_agg(id, choice_of(key, NULL, NULL)),
               array_agg(choice_of(key, NULL, NULL) ORDER BY array_position(names, id COLLATE "default"), key)
        INTO by_name, anywhere
        FROM ballot_nights(line.key);
    ELSE
        anywhere := ARRAY[choice_of(line.key, NULL, NULL)];
    END IF;

    keys := array_fill(NULL::bigint, ARRAY[cardinality(ids)]);
    FOR made IN
        INSERT INTO requests (line_key, customer_id, is_guest, email, mailbox, language, quantity, choices, place)
        SELECT line.key, customer_id, is_guest, email, mailbox, language, quantity,
               CASE WHEN choices = '{}' THEN coalesce(anywhere, '{}')
                    WHEN line.kind = 'tour'
                    THEN ARRAY(SELECT by_name ->> name FROM unnest(choices) name WHERE by_name ? name)
                    WHEN NOT choices && names THEN anywhere -- a new seat file has none of its sections
                    ELSE ARRAY(SELECT choice_of(line.key, name, NULL) FROM unnest(choices) name)
               END COLLATE "C",
               p_listed + at
        FROM unnest(ids) WITH ORDINALITY page (id, at)
        JOIN ballot_entries USING (id)
        WHERE customer_id IS NOT NULL
        ON CONFLICT DO NOTHING -- the fan has an open offer from before the ballot
        RETURNING key, place
    LOOP
        keys[made.place - p_listed] := made.key;
    END LOOP;

    UPDATE draw_pages SET requests = keys WHERE ballot_key = ballot.key AND first_rank = p_listed + 1;
    RETURN p_listed + cardinality(ids);
END
$$;
