-- Everyone who has valid tickets of an order: the buyer, whose `transfer_id` is null, and each
-- friend who has accepted some. An address is null if none was given, or it has been erased.
CREATE OR REPLACE FUNCTION ticket_holders(p_order_id uuid)
RETURNS TABLE (transfer_id uuid, email text, language text, ticket_ids uuid[])
LANGUAGE sql STABLE
SET enable_seqscan = off
AS $$
    SELECT held.transfer_id,
           CASE WHEN held.transfer_id IS NULL THEN o.email ELSE friend.email END,
           coalesce(friend.language, o.language),
           held.ticket_ids
    FROM (SELECT t.transfer_id, array_agg(t.id ORDER BY t.line) AS ticket_ids
          FROM tickets t
          WHERE t.order_id = p_order_id AND t.status = 'valid'
          GROUP BY t.transfer_id) held
    JOIN orders o ON o.id = p_order_id
    LEFT JOIN transfers friend ON friend.id = held.transfer_id
    ORDER BY friend.created_at NULLS FIRST
$$;
