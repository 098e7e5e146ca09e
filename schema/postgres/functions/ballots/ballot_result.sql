-- What the draw has made of an entry, for entry_json().
CREATE OR REPLACE FUNCTION ballot_result(entry ballot_entries)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    drawn record;
    request requests;
BEGIN
    SELECT * INTO drawn FROM drawn_entry(entry);
    SELECT * INTO request FROM requests WHERE key = drawn.request_key;
    IF coalesce(request.state, 'waiting') = 'waiting' AND NOT EXISTS (
            SELECT FROM draws WHERE ballot_key = entry.ballot_key AND served >= drawn.rank) THEN
        RETURN jsonb_build_object('state', 'drawing', 'rank', drawn.rank);
    ELSIF request.key IS NULL THEN
        RETURN jsonb_build_object('state', 'ended', 'rank', drawn.rank);
    END IF;
    RETURN (SELECT jsonb_build_object('state', seen -> 'state', 'rank', drawn.rank,
                                      'position', seen -> 'position', 'offer', seen -> 'offer')
            FROM to_jsonb(request_json(request)) seen);
END
$$;
