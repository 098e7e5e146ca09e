-- A page of the bars, the newest first. `p_text` is part of an id or an address, or any variant of
-- an address. A member with a list of events sees only the bars of those.
CREATE OR REPLACE FUNCTION list_bars(p_text text, p_after bigint, p_limit integer)
RETURNS json
LANGUAGE sql STABLE AS $$
    WITH page AS (
        SELECT b.id, json_build_object(
                   'id', b.id::text, 'customerId', customer_id, 'email', email,
                   'from', l.id, 'fromName', l.settings ->> 'name',
                   'reason', reason, 'staff', staff_name, 'createdAt', rfc3339(b.created_at),
                   'timeZone', coalesce(l.settings ->> 'timeZone', 'UTC')) AS bar
        FROM bars b
        LEFT JOIN lines l ON l.key = b.line_key
        WHERE (p_after IS NULL OR b.id < p_after) AND may_work_on(coalesce(l.id, ''))
          AND (p_text IS NULL OR subject = mailbox(p_text)
               OR strpos(lower(coalesce(customer_id, email)), lower(p_text)) > 0)
        ORDER BY b.id DESC
        LIMIT p_limit + 1
    )
    SELECT json_build_object(
        'bars', ARRAY(SELECT bar FROM page ORDER BY id DESC LIMIT p_limit),
        'next', (SELECT id::text FROM page WHERE (SELECT count(*) FROM page) > p_limit
                 ORDER BY page.id DESC OFFSET p_limit - 1 LIMIT 1))
$$;
