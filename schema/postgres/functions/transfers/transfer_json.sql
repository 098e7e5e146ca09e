-- A transfer as the buyer and staff see it. Its token is the friend's alone.
CREATE OR REPLACE FUNCTION transfer_json(transfer transfers)
RETURNS json
LANGUAGE sql AS $$
    SELECT json_build_object(
        'transferId', transfer.id,
        'status', transfer_status(transfer),
        'email', transfer.email,
        'references', ARRAY(SELECT ticket_reference(order_reference(o.serial), t.line)
                            FROM tickets t
                            WHERE t.order_id = o.id AND t.id = ANY (transfer.ticket_ids)
                            ORDER BY t.line),
        'createdAt', rfc3339(transfer.created_at),
        'changedAt', rfc3339(transfer.changed_at))
    FROM orders o
    WHERE o.id = transfer.order_id
$$;
