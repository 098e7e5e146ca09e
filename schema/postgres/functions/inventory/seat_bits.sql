-- Which seats are available: a bit for each, in the order of the seat list, the first seat being
-- the first byte's highest bit. Null if there is no such event.
CREATE OR REPLACE FUNCTION seat_bits(p_event_id text)
RETURNS json
LANGUAGE sql STABLE AS $$
    SELECT to_json(document)
    FROM (
        -- varbit_send() starts with the length, in four bytes.
        SELECT map_version AS "mapVersion",
               length(bits) AS count,
               translate(encode(substr(varbit_send(bits), 5), 'base64'), E'\n', '') AS available
        FROM events,
             LATERAL (
                 SELECT coalesce(string_agg(
                            CASE place_status(blocked OR (SELECT list_is_paused(events.key, 0)),
                                              held_until, statement_timestamp())
                                WHEN 'AVAILABLE' THEN '1' ELSE '0'
                            END, '' ORDER BY rank), '')::varbit AS bits
                 FROM places
                 WHERE event_key = events.key AND pool_key IS NULL
             ) seats
        WHERE id = p_event_id
    ) document
$$;
