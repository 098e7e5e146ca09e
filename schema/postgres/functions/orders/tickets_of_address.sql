-- What a reminder links to: an address's orders and open invoices, and the tickets that it has
-- accepted from others. Those still to come are first, the soonest of them at the top. An unpaid hold
-- does not count, since anyone can put any address on one.
CREATE OR REPLACE FUNCTION tickets_of_address(p_email text)
RETURNS TABLE (email text, language text, event_key integer, pool_key integer, label text, path text)
LANGUAGE sql STABLE
SET enable_seqscan = off
AS $$
    SELECT held.email, held.language, e.key, held.pool_key, held.label, held.path
    FROM (
        SELECT o.email, o.language, o.event_key, o.pool_key, 'viewOrder' AS label,
               order_path(o) AS path, o.status = 'REFUNDED' AS is_void
        FROM orders_with_email(p_email) o
        WHERE EXISTS (SELECT FROM tickets WHERE order_id = o.id)
           OR o.office_payment = 'invoice' AND o.status = 'PENDING' AND o.expires_at > now()
        UNION ALL
        SELECT t.email, coalesce(t.language, o.language), o.event_key, o.pool_key, 'viewTickets',
               format('/?event=%s#transfer=%s', (SELECT id FROM events WHERE key = o.event_key),
                      t.token), false
        FROM (SELECT DISTINCT unnest(email_spellings(p_email))) spellings (spelling)
        JOIN transfers t ON lower(t.email) = spelling
        JOIN orders o ON o.id = t.order_id
        WHERE EXISTS (SELECT FROM tickets
                      WHERE order_id = o.id AND transfer_id = t.id AND status = 'valid')
    ) held
    JOIN events e ON e.key = held.event_key AND is_real(e)
    CROSS JOIN coalesce((SELECT starts_at FROM pools WHERE key = held.pool_key),
                        from_rfc3339(e.settings ->> 'startsAt')) start
    ORDER BY is_void, (start < now() - interval '1 day') IS TRUE,
             abs(extract(epoch FROM start - now())), held.path
$$;
